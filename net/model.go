package net

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net/patch"
)

// A Model is a trained network. Its methods are safe for concurrent use. Read
// its fields freely, but do not change the weights once it has predicted.
type Model struct {
	Config  Config      // the settings, with the defaults filled in
	Schema  data.Schema // how files become features, and the names of the classes
	History []Pass
	Holdout Holdout

	// A sample goes through these in order.
	Patch      *patch.Layer // or nil
	Scaling    Scaling
	Layers     []*Layer // the hidden ones
	Classifier *Layer   // gives the scores that eq. 2 turns into probabilities

	forBatches, forOne struct {
		sync.Once
		layers []*Layer
	}
}

// A Holdout records the share of a data set that was kept from training by
// [data.Set.Split]. Whoever splits the set fills it in.
type Holdout struct {
	Fingerprint string  `json:"fingerprint"` // of the whole set
	Share       float64 `json:"share"`
	Seed        uint64  `json:"seed"`
}

// Unseen returns the held-out part of set if the model was trained on the rest
// of it, and otherwise set.
func (m *Model) Unseen(set *data.Set) *data.Set {
	if m.Holdout.Share == 0 || m.Holdout.Fingerprint != set.Fingerprint() {
		return set
	}
	_, held := set.Split(m.Holdout.Share, m.Holdout.Seed)
	return held
}

// Predict returns the probability of each class, in the order of Schema.Classes,
// for each row of x. Rows are in the data's own units. A wrong width, a NaN or
// an infinity is an error.
func (m *Model) Predict(x *Matrix) (*Matrix, error) {
	probabilities := mat.New[float32](x.Rows(), len(m.Schema.Classes))
	err := m.run(x, func(lo int, h []*Matrix) {
		h[len(h)-1].EachRow(func(i int, scores []float32) {
			softmax(scores)
			copy(probabilities.Row(lo+i), scores)
		})
	})
	if err != nil {
		return nil, err
	}
	return probabilities, nil
}

// Classify returns the name of the most probable class for each row of x.
func (m *Model) Classify(x *Matrix) ([]string, error) {
	probabilities, err := m.Predict(x)
	if err != nil {
		return nil, err
	}
	names := make([]string, x.Rows())
	for i := range names {
		names[i] = m.Schema.Classes[mat.ArgMax(probabilities.Row(i))]
	}
	return names, nil
}

// Activations returns, for the rows of x, the scaled input of the first layer,
// then each hidden layer's activation, and last the classifier's scores.
func (m *Model) Activations(x *Matrix) ([]*Matrix, error) {
	all := []*Matrix{mat.New[float32](x.Rows(), len(m.Scaling.Mean))}
	for _, l := range m.all() {
		all = append(all, mat.New[float32](x.Rows(), l.Width()))
	}
	err := m.run(x, func(lo int, h []*Matrix) {
		for l, block := range h {
			mat.Copy(all[l].RowRange(lo, lo+block.Rows()), block)
		}
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// all returns the hidden layers and the classifier.
func (m *Model) all() []*Layer { return append(slices.Clip(m.Layers), m.Classifier) }

var arenas = sync.Pool{New: func() any { return new(arena) }}

// run gives use the activations of each block of x, which starts at row lo.
func (m *Model) run(x *Matrix, use func(lo int, h []*Matrix)) error {
	if err := m.checkSamples(x); err != nil {
		return err
	}
	layers, tmp := m.prepared(x.Rows()), arenas.Get().(*arena)
	defer arenas.Put(tmp)
	for lo := 0; lo < x.Rows(); lo += blockRows {
		tmp.reset()
		input, err := m.input(tmp, x.RowRange(lo, min(x.Rows(), lo+blockRows)))
		if err != nil {
			return err
		}
		h, err := forwardAll(tmp, layers, input)
		if err != nil {
			return fmt.Errorf("a sample lies too far outside the training data: %w", err)
		}
		use(lo, h)
	}
	return nil
}

func (m *Model) checkSamples(x *Matrix) error {
	if x.Cols() != m.Schema.Features {
		return fmt.Errorf("the samples have %d features, but the model takes %d", x.Cols(), m.Schema.Features)
	}
	if err := mat.CheckFinite(x); err != nil {
		return fmt.Errorf("the samples must be finite, but %w", err)
	}
	return nil
}

// input returns what the first layer is given for each row of x.
func (m *Model) input(tmp *arena, x *Matrix) (*Matrix, error) {
	input := tmp.matrix(x.Rows(), len(m.Scaling.Mean))
	if m.Patch == nil {
		mat.Copy(input, x)
	} else if err := m.Patch.Forward(context.Background(), input, x); err != nil {
		return nil, err
	}
	input.EachRow(func(_ int, row []float32) { m.Scaling.Apply(row) })
	return input, nil
}

// An Evaluation scores a model on labelled samples.
type Evaluation struct {
	Samples, Errors int
	Error           float64  // percent
	Loss            float64  // mean cross entropy, over samples of the model's classes
	Classes         []string // the model's, then any that only the samples have
	Confusion       [][]int  // by true class, then by predicted class
}

// Evaluate scores the model on a set, whose classes and columns it matches by name.
func (m *Model) Evaluate(ctx context.Context, set *data.Set) (*Evaluation, error) {
	set, err := set.Conform(m.Schema)
	if err != nil {
		return nil, err
	}
	e := &Evaluation{Samples: set.Len(), Classes: set.Classes()}
	for range e.Classes {
		e.Confusion = append(e.Confusion, make([]int, len(m.Schema.Classes)))
	}
	known := 0
	for lo, x := range set.Blocks(ctx) {
		probabilities, err := m.Predict(x)
		if err != nil {
			return nil, err
		}
		for i := range probabilities.Rows() {
			p, class := probabilities.Row(i), set.Label(lo+i)
			guess := mat.ArgMax(p)
			if e.Confusion[class][guess]++; guess != class {
				e.Errors++
			}
			if class < len(p) {
				known++
				e.Loss -= math.Log(float64(p[class]))
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.Error, e.Loss = ratio(100*float64(e.Errors), float64(e.Samples)), ratio(e.Loss, float64(known))
	return e, nil
}
