package net

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/sparse"
)

// An arena lends the temporary matrices of one batch, and lends the same memory
// again after a reset, while it is still in cache. A nil arena allocates.
type arena struct {
	buffers [][]float32
	lent    int
}

func (a *arena) reset() { a.lent = 0 }

// matrix returns a matrix of arbitrary values.
func (a *arena) matrix(rows, cols int) *Matrix {
	if a == nil {
		return mat.New[float32](rows, cols)
	}
	if a.lent == len(a.buffers) {
		a.buffers = append(a.buffers, nil)
	}
	buffer := &a.buffers[a.lent]
	a.lent++
	if len(*buffer) < rows*cols {
		*buffer = mat.New[float32](rows, cols).Values()
	}
	return mat.FromSlice(rows, cols, (*buffer)[:rows*cols])
}

func (a *arena) project(l Linear, x *Matrix) *Matrix {
	m, _ := l.Dims()
	y := a.matrix(x.Rows(), m)
	l.Project(y, x)
	return y
}

func (a *arena) backProject(l Linear, y *Matrix) *Matrix {
	_, n := l.Dims()
	x := a.matrix(y.Rows(), n)
	l.BackProject(x, y)
	return x
}

// weights returns the entries that a projection stores, in place.
func weights(w Linear) []float32 {
	switch w := w.(type) {
	case *Layer: // an orthonormal D changes no norm
		return weights(w.W)
	case *sparse.CSR[float32]:
		_, _, stored := w.Raw()
		return stored
	}
	return w.Dense().Values()
}

// energy returns Σ x².
func energy(x []float32) float64 {
	const piece = 1 << 14
	return par.Sum((len(x)+piece-1)/piece, func(i int) float64 {
		part := x[i*piece : min(len(x), (i+1)*piece)]
		return float64(mat.Dot(part, part))
	})
}

// distance returns |a − b|², counting only the entries where mask, if any, is not zero.
func distance(a, b, mask *Matrix) float64 {
	gap := a.Clone()
	mat.Axpy(gap.Values(), -1, b.Values())
	keepSupport(gap, mask)
	return energy(gap.Values())
}

// keepSupport zeroes x wherever support is zero. A nil support keeps everything.
func keepSupport(x, support *Matrix) {
	if support != nil {
		x.EachRow(func(i int, row []float32) { mat.Mask(row, support.Row(i)) })
	}
}

// ratio returns a/b, and 0 for 0/0.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}
