package net

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/sparse"
)

// fitSparseBatch is fitBatch for a W that keeps its pattern. Each row of W has
// inputs of its own, so each is a ridge problem of its own. The bias stays as it
// is, since delta is centred.
func (t *trainer) fitSparseBatch(f batchFit, w *sparse.CSR[float32], delta *Matrix, size float32) share {
	const grain = 32 // rows that are worth handing to another core
	m, n := w.Dims()
	batch, whole := delta.Rows(), energy(delta.Values())

	// One row for each input and for each unit, so that vectors run along the batch.
	inputs, targets := t.tmp.matrix(n, batch), t.tmp.matrix(m, batch)
	mat.Copy(inputs, f.h.T())
	mat.Copy(targets, f.layer.undoDictionary(delta).T()) // eq. 5

	// A row with fewer inputs needs larger weights for the same change of output.
	density := float64(w.NNZ()) / float64(m) / float64(n)
	gains := make([]float64, m)
	par.Ranges(m, grain, func(lo, hi int) {
		fit := rowFit{inputs, f.weight * density, make([]float32, n), make([]float32, batch)}
		for i := lo; i < hi; i++ {
			support, row := w.Row(i)
			gains[i] = fit.step(row, support, targets.Row(i), size)
		}
	})
	left := whole
	for _, gain := range gains {
		left -= gain
	}
	return share{max(left, 0), whole}
}

// A rowFit lowers |y − A·x|² + μ|x|², where x is the change to a row of W, and
// the columns of A are the inputs on that row's support.
type rowFit struct {
	inputs          *Matrix
	mu              float64
	gradient, image []float32 // scratch, for Aᵀy and A·Aᵀy
}

// step adds size·x to row, and returns what x takes off |y|². x is the lowest
// point along the gradient, so like the exact solution it cannot overshoot y.
// A second step would double the cost and gain nothing: the next batch moves y anyway.
func (f rowFit) step(row []float32, support []int32, y []float32, size float32) float64 {
	g := f.gradient[:len(support)]
	for e, j := range support {
		g[e] = mat.Dot(f.inputs.Row(int(j)), y)
	}
	clear(f.image)
	mat.AddRows(f.image, f.inputs, support, g)
	slope, curvature := square(g), square(f.image)
	length := ratio(slope, curvature+f.mu*slope)
	mat.Axpy(row, size*float32(length), g)
	return length * (2*slope - length*curvature)
}

// square returns |x|², even if float32 cannot hold it.
func square(x []float32) float64 {
	norm := float64(mat.Norm(x))
	return norm * norm
}
