package net

// The iterated recipe runs the paper's three phases on one batch after another,
// with two changes. What travels backward is the difference between a target
// and the forward activation: eq. 5 undoes D but not f, and that error cancels
// in a difference. And eq. 7 pulls W toward its present value instead of zero,
// so that a batch adds to what earlier ones taught.

import (
	"math"

	"github.com/cstp/cstp/mat"
)

const (
	dictionarySamples = 2000 // that Algorithm 2 sees
	warmUp            = 0.1  // the share of batches over which steps grow
	fitted            = 0.15 // the length of a residual below which hidden steps shrink
	residualEvery     = 16   // batches between measurements of the recovery
)

func (t *trainer) iterated() error {
	if err := t.learnDictionaries(t.set.Sample(dictionarySamples, t.Seed)); err != nil {
		return err
	}
	if err := t.step(t.mergeDictionaries); err != nil {
		return err
	}
	layers, batches := append(t.merged(), t.model.Classifier), t.batches()
	total, learn := float64(t.Passes)*float64(batches.Count), t.learn
	if t.rule != nil {
		learn = t.applyRule
	}
	for pass := range t.Passes {
		for i := range batches.Count {
			done := pass*batches.Count + i
			err := t.step(func() error {
				t.report(PhaseTraining, 0, done, int(total))
				t.tmp.reset()
				x, labels := batches.load(&t.tmp, pass, i)
				rate := min(1, float64(done+1)/(warmUp*total)) * (1 - float64(done)/total)
				return learn(layers, x, labels, rate, i%residualEvery == 0)
			})
			if err != nil {
				return err
			}
		}
		if err := t.endPass(t.merged()); err != nil {
			return err
		}
	}
	t.report(PhaseTraining, 0, int(total), int(total))
	t.splitDictionaries()
	return nil
}

// learn moves every layer, the classifier last among them, a share rate of the
// way to its target for one batch.
func (t *trainer) learn(layers []*Layer, x *Matrix, labels []int, rate float64, measure bool) error {
	// Phase 1: forward. Layer l turns h[l] into h[l+1].
	h, err := forwardAll(&t.tmp, layers, x)
	if err != nil {
		return diverged(err)
	}

	// Phase 2: backward. delta[l] is layer l's target less its output.
	top, tally := len(layers)-1, t.tally.clone()
	delta := make([]*Matrix, len(layers))
	delta[top], h[top+1] = h[top+1], nil
	tally.Score.add(residuals(delta[top], func(i int) int { return labels[i] }, max(t.Smoothing, 0))) // eq. 6
	// The recoveries cannot tell a nearly fitted batch from any other, so its targets are drawn in.
	beta := t.Beta * min(1, math.Sqrt(energy(delta[top].Values())/float64(len(labels)))/fitted)
	for l := top; l > 0; l-- {
		p := Problem{Targets: delta[l], K: t.atoms(min(layers[l].Dims())), Below: h[l], Active: h[l+1], tmp: &t.tmp}
		if delta[l-1], err = t.recoverDifference(layers[l], p); err != nil { // eq. 4 and 5
			return inLayer(l, err)
		}
		if measure {
			tally.Residual[l-1].add(p.residual(layers[l], delta[l-1]))
		}
		normalise(delta[l-1])
	}

	// Phase 3: each layer on its own.
	fits, err := t.prepareFits(layers, h)
	if err != nil {
		return err
	}
	for l := range top {
		centre(delta[l])
		tally.Loss[l].add(t.fitBatch(fits[l], delta[l], float32(rate*beta))) // eq. 7
	}
	t.fitBatch(fits[top], delta[top], float32(rate*t.Eta))
	t.tally = tally
	return nil
}

// recoverDifference solves p through a layer. A unit below that f has switched
// off cannot follow a small change, so it gets none.
func (t *trainer) recoverDifference(layer *Layer, p Problem) (*Matrix, error) {
	solver, err := t.recovery(t.ctx, layer)
	if err != nil {
		return nil, err
	}
	x, err := solver(t.ctx, p)
	if err == nil {
		keepSupport(x, p.Below)
	}
	return x, err
}

// normalise scales a difference to a root mean square of 1. This is the step's
// safeguard: a ridge fit never overshoots its target, so a batch moves a layer's
// output by at most β, whatever the weights have become.
func normalise(delta *Matrix) {
	all := delta.Values()
	if norm := float64(mat.Norm(all)); norm > 0x1p-100 {
		mat.Scale(all, float32(math.Sqrt(float64(len(all)))/norm))
	}
}

// centre removes each unit's mean difference. Otherwise a unit can be pushed
// below zero for every sample, and then no target ever reaches it again.
func centre(delta *Matrix) {
	if delta.Rows() > 1 {
		mean := make([]float32, delta.Cols())
		addRows(mean, 1/float32(delta.Rows()), delta)
		delta.EachRow(func(_ int, row []float32) { mat.Axpy(row, -1, mean) })
	}
}

// A dense W can absorb any rotation, so fitting W under a fixed D is fitting
// the product D·W, which takes one matrix product instead of two. While the
// batches run, such a layer's W holds that product.

func (l *Layer) merges() bool {
	_, dense := l.W.(Full)
	return dense && l.D != nil
}

func (t *trainer) mergeDictionaries() error {
	for _, l := range t.model.Layers {
		if l.merges() {
			l.W = Full{l.Dense()}
		}
	}
	return nil
}

// merged returns the hidden layers as they stand, sharing their weights.
func (t *trainer) merged() (layers []*Layer) {
	for _, l := range t.model.Layers {
		if l.merges() {
			l = &Layer{W: l.W, Bias: l.Bias, K: l.K}
		}
		layers = append(layers, l)
	}
	return layers
}

func (t *trainer) splitDictionaries() {
	for _, l := range t.model.Layers {
		if l.merges() {
			l.W = Full{l.undoDictionary(l.W.Dense().T().Clone()).T().Clone()}
		}
	}
}
