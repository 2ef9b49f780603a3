package net

import (
	"context"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
	"github.com/cstp/cstp/svd"
)

// learnDictionaries gives each layer its D, from the first up (Algorithm 1, line 5).
func (t *trainer) learnDictionaries(set *data.Set) error {
	if t.Dictionary != DictionaryLearned {
		return nil
	}
	for l, layer := range t.model.Layers {
		err := t.step(func() error {
			d, err := t.learnDictionary(set, l)
			if err == nil {
				layer.D = Full{d}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// learnDictionary is Algorithm 2, on the projections W·h of layer l.
func (t *trainer) learnDictionary(set *data.Set, l int) (*Matrix, error) {
	layer := t.model.Layers[l]
	span, err := spanOf(t.ctx, layer.W)
	if err != nil {
		return nil, inLayer(l, err)
	}
	x, err := t.activations(set, append(fold(t.model.Layers[:l]), &Layer{W: span.coordinates}), l+1)
	if err != nil {
		return nil, err
	}
	start, err := t.startingDictionary(l)
	if err != nil {
		return nil, inLayer(l, err)
	}
	d := span.restrict(start)
	for round := range t.Rounds {
		t.report(PhaseDictionary, l+1, round, t.Rounds)
		if d, err = improveDictionary(t.ctx, d, x, max(1, layer.Width()/3)); err != nil {
			return nil, inLayer(l, err)
		}
	}
	t.report(PhaseDictionary, l+1, t.Rounds, t.Rounds)
	return span.extend(t.ctx, d)
}

// improveDictionary is one round of Algorithm 2. It lowers Σ|D·x − s|² twice:
// over the codes s with keep entries, and then over the orthonormal D.
func improveDictionary(ctx context.Context, d, x *Matrix, keep int) (*Matrix, error) {
	var tmp arena
	cross, packed := mat.New[float32](d.Dims()), mat.Pack(d.T())
	for lo := 0; lo < x.Rows() && ctx.Err() == nil; lo += blockRows {
		tmp.reset()
		block := x.RowRange(lo, min(x.Rows(), lo+blockRows))
		codes := tmp.matrix(block.Rows(), d.Rows())
		mat.Mul(codes, block, packed)
		codes.EachRow(func(_ int, s []float32) { mat.TopKAbs(s, keep) }) // s = T(D·x)
		mat.MulAdd(cross, 1, codes.T(), block)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return svd.PolarNear(ctx, cross, d) // with Σ x·sᵀ = PΣQᵀ, this is QPᵀ
}

func (t *trainer) startingDictionary(l int) (Linear, error) {
	m := t.model.Layers[l].Width()
	switch t.Start {
	case StartIdentity:
		return Full{mat.Identity[float32](m)}, nil
	case StartRandom:
		d, err := svd.Orthonormal(t.ctx, gaussian(t.source(forDictionary, l), m, m, 1))
		return Full{d}, err
	}
	return sparse.NewDCT[float32](m), nil
}

// A span is the subspace that holds a projection's outputs. A layer that widens
// from n to m fills only n dimensions, and the data says nothing of D outside
// them. So with W = QR, work on the coordinates R·h and on the m×n matrix D·Q.
type span struct {
	basis       *Matrix // Q, or nil if W does not widen
	coordinates Linear  // R
}

func spanOf(ctx context.Context, w Linear) (span, error) {
	if m, n := w.Dims(); m <= n {
		return span{coordinates: w}, nil
	}
	dense := w.Dense()
	q, err := svd.Orthonormal(ctx, dense)
	if err != nil {
		return span{}, err
	}
	return span{q, Full{mat.Product(q.T(), dense)}}, nil
}

// restrict returns D·Q.
func (s span) restrict(d Linear) *Matrix {
	if s.basis == nil {
		return d.Dense()
	}
	return (&Layer{W: Full{s.basis}, D: d}).Dense()
}

// extend returns an orthonormal D whose restriction is dq.
func (s span) extend(ctx context.Context, dq *Matrix) (*Matrix, error) {
	if s.basis == nil {
		return dq, nil
	}
	to, err := svd.Complete(ctx, dq)
	if err != nil {
		return nil, err
	}
	from, err := svd.Complete(ctx, s.basis)
	if err != nil {
		return nil, err
	}
	return mat.ProductContext(ctx, to, from.T())
}
