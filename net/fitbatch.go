package net

import (
	"cmp"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
)

// A batchFit is eq. 7 for one layer and one batch, toward the present weights.
// The change ΔW minimises Σ|δ − D·ΔW·h|² + λ·s·batch·|ΔW|², where s is the mean
// of h². The bias is the weight of one more input, a constant √s.
//
// With samples in the rows of H and Δ, the solution is ΔW = AᵀH, where
// (HHᵀ + λ·s·batch·I)·A = Δ: a system as small as the batch, however wide the layer.
type batchFit struct {
	layer         *Layer
	h             *Matrix
	power, weight float64 // s, and λ·s·batch
	inverse       *Matrix // of the system, or nil if W is sparse
}

// prepareFits solves what does not depend on the targets, for all layers at once.
func (t *trainer) prepareFits(layers []*Layer, h []*Matrix) ([]batchFit, error) {
	batch, fits := h[0].Rows(), make([]batchFit, len(layers))
	grams := t.tmp.matrix(len(layers)*batch, batch)
	return fits, par.Try(t.ctx, len(layers), func(l int) error {
		power := energy(values(h[l])) / float64(len(values(h[l])))
		if power < 0x1p-60 { // no input: only the bias can learn
			power = 1
		}
		fits[l] = batchFit{layer: layers[l], h: h[l], power: power, weight: t.Lambda * power * float64(batch)}
		if _, dense := layers[l].W.(Full); !dense {
			return nil
		}
		gram := grams.RowRange(l*batch, (l+1)*batch)
		for i, all := 0, values(gram); i < len(all); i++ {
			all[i] = float32(power)
		}
		mat.MulAddLower(gram, 1, h[l], h[l].T())
		factor, err := solve.CholeskyShifted(t.ctx, gram, fits[l].weight)
		if err != nil {
			return cmp.Or(t.ctx.Err(), diverged(inLayer(l, err)))
		}
		fits[l].inverse = factor.Inverse()
		return nil
	})
}

// fitBatch adds size·ΔW to the layer. It returns what ΔW leaves of Σ|δ|², and Σ|δ|².
func (t *trainer) fitBatch(f batchFit, delta *Matrix, size float32) share {
	if w, ok := f.layer.W.(*sparse.CSR[float32]); ok {
		return t.fitSparseBatch(f, w, delta, size)
	}
	a := t.tmp.matrix(delta.Dims())
	mat.Mul(a, f.inverse, delta)
	mat.MulAdd(f.layer.W.Dense(), size, a.T(), f.h)
	addRows(f.layer.Bias, size*float32(f.power), a)
	return share{f.weight * f.weight * energy(values(a)), energy(values(delta))}
}

// fitSparseBatch is fitBatch for a W that keeps its pattern. Each row of W has
// inputs of its own, so each is a problem of its own, and a few
// conjugate-gradient steps solve them all with sparse products.
func (t *trainer) fitSparseBatch(f batchFit, w *sparse.CSR[float32], delta *Matrix, size float32) share {
	const steps = 2
	l, h := f.layer, f.h
	m, n := w.Dims()
	batch, before := float64(h.Rows()), energy(values(delta))

	// The bias goes first, as it would if it were the only weight.
	shift := make([]float32, m)
	addRows(shift, float32(1/(1+t.Lambda)/batch), delta)
	mat.Axpy(l.Bias, size, shift)
	delta.EachRow(func(_ int, row []float32) { mat.Axpy(row, -1, shift) })
	delta = l.undoDictionary(delta)

	// A row with fewer inputs needs larger weights for the same change of output.
	density := float64(w.NNZ()) / float64(m) / float64(n)
	v, image := t.patternsOf(w), t.tmp.matrix(delta.Dims())
	correlate := func(dst *sparse.CSR[float32], y *Matrix) {
		clear(weights(dst))
		dst.AddSampled(1, y, h)
	}
	rows := func(c *sparse.CSR[float32]) func(int) []float32 {
		return func(i int) []float32 {
			_, row := c.Row(i)
			return row
		}
	}
	correlate(v.gradient, delta)
	copy(weights(v.start), weights(v.gradient))
	mu := f.weight * density
	leastSquares{
		problems: m, mu: float32(mu),
		x: rows(v.change), gradient: rows(v.gradient), direction: rows(v.direction), back: rows(v.back),
		apply: func(energies []float32) {
			v.direction.Project(image, h)
			clear(energies)
			for i := range image.Rows() {
				mat.MulElem(shift, image.Row(i), image.Row(i))
				mat.Axpy(energies, 1, shift)
			}
		},
		applyBack: func() { correlate(v.back, image) },
	}.solve(steps)
	change := weights(v.change)
	mat.Axpy(weights(w), size, change)
	// At a conjugate-gradient iterate x, |y − A·x|² = |y|² − x·Aᵀy − μ|x|².
	left := energy(values(delta)) - float64(mat.Dot(change, weights(v.start))) - mu*energy(change)
	return share{max(left, 0), before}
}

// patterns is the vectors of fitSparseBatch, each with the pattern of a W.
type patterns struct{ change, start, gradient, direction, back *sparse.CSR[float32] }

func (t *trainer) patternsOf(w *sparse.CSR[float32]) patterns {
	if _, ok := t.patterns[w]; !ok {
		t.patterns[w] = patterns{w.Clone(), w.Clone(), w.Clone(), w.Clone(), w.Clone()}
	}
	return t.patterns[w]
}

// addRows adds alpha times the sum of m's rows to y.
func addRows(y []float32, alpha float32, m *Matrix) {
	for i := range m.Rows() {
		mat.Axpy(y, alpha, m.Row(i))
	}
}
