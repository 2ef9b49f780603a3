package net

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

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
