package net

import (
	"fmt"

	"github.com/cstp/cstp/mat"
)

// A Trace is one sample's way through a model, operation by operation.
type Trace struct {
	Layers        []LayerTrace // the hidden ones
	Probabilities []float32
}

// A LayerTrace is eq. 1 taken apart.
type LayerTrace struct {
	Projection []float32 // W·x
	Code       []float32 // D·W·x + Bias
	Activation []float32 // f of that
}

// Trace follows a sample, in the data's own units, through the model as it would
// be if the threshold of hidden layer i kept k[i] entries. A k of 0 removes the threshold.
func (m *Model) Trace(sample []float32, k []int) (*Trace, error) {
	if len(k) != len(m.Layers) {
		return nil, fmt.Errorf("%d values of k for %d layers", len(k), len(m.Layers))
	}
	x := mat.FromSlice(1, len(sample), sample)
	if err := m.checkSamples(x); err != nil {
		return nil, err
	}
	h, err := m.input(nil, x)
	if err != nil {
		return nil, err
	}
	trace := new(Trace)
	for i, l := range m.Layers {
		if err := within("k", k[i], 0, l.Width()); err != nil {
			return nil, inLayer(i, err)
		}
		code, err := (&Layer{W: l.W, D: l.D, Bias: l.Bias}).Forward(h)
		if err != nil {
			return nil, inLayer(i, err)
		}
		projection := project(l.W, h)
		if h = code.Clone(); k[i] > 0 {
			mat.TopKPositive(h.Row(0), k[i])
		}
		trace.Layers = append(trace.Layers, LayerTrace{projection.Row(0), code.Row(0), h.Row(0)})
	}
	scores, err := m.Classifier.Forward(h)
	if err != nil {
		return nil, inLayer(len(m.Layers), err)
	}
	trace.Probabilities = scores.Row(0)
	softmax(trace.Probabilities)
	return trace, nil
}
