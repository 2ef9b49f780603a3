package net

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/cstp/cstp/mat"
)

// Matrix holds one sample in each row, or one unit's weights.
type Matrix = mat.Dense[float32]

// Linear is a linear map A: a [Full] matrix, a *sparse.CSR, a *sparse.DCT, or
// the D·W of a *[Layer].
type Linear interface {
	Dims() (outputs, inputs int)
	Project(dst, x *Matrix)     // applies A to each row of x
	BackProject(dst, y *Matrix) // applies Aᵀ to each row of y
	Dense() *Matrix             // A, which the caller must not change
}

// Full is a linear map that stores every entry.
type Full struct{ *Matrix }

// Project applies the matrix to each row of x.
func (a Full) Project(dst, x *Matrix) { mat.Mul(dst, x, a.T()) }

// BackProject applies the transpose to each row of y.
func (a Full) BackProject(dst, y *Matrix) { mat.Mul(dst, y, a.Matrix) }

// Dense returns the matrix itself.
func (a Full) Dense() *Matrix { return a.Matrix }

// A Layer computes h = f(D·W·x + Bias).
type Layer struct {
	W    Linear    // the projection
	D    Linear    // the dictionary, or nil for the identity
	Bias []float32 // nil in the paper's recipe
	K    int       // f keeps the K largest positive entries; with 0 there is no f
}

// Forward returns the layer's activation for each row of x (eq. 1).
// It fails if a value overflows.
func (l *Layer) Forward(x *Matrix) (*Matrix, error) { return l.forward(nil, x) }

func (l *Layer) forward(tmp *arena, x *Matrix) (*Matrix, error) {
	h := tmp.project(l, x)
	return h, l.threshold(h)
}

var errOverflow = errors.New("an activation is too large for float32")

// threshold turns D·W·x into f(D·W·x + Bias), in place.
func (l *Layer) threshold(z *Matrix) error {
	var overflow atomic.Bool // f would hide a NaN
	z.EachRow(func(_ int, row []float32) {
		if l.Bias != nil {
			mat.Axpy(row, 1, l.Bias)
		}
		if !(mat.Dot(row, row) <= math.MaxFloat32) {
			overflow.Store(true)
		} else if l.K > 0 {
			mat.TopKPositive(row, l.K)
		}
	})
	if overflow.Load() {
		return errOverflow
	}
	return nil
}

// forwardAll returns x followed by its activation in each layer.
func forwardAll(tmp *arena, layers []*Layer, x *Matrix) ([]*Matrix, error) {
	h := []*Matrix{x}
	for i, l := range layers {
		next, err := l.forward(tmp, h[i])
		if err != nil {
			return nil, inLayer(i, err)
		}
		h = append(h, next)
	}
	return h, nil
}

// Dims returns the layer's width m and its number of inputs n.
func (l *Layer) Dims() (m, n int) { return l.W.Dims() }

// Width returns the number of units.
func (l *Layer) Width() int {
	m, _ := l.Dims()
	return m
}

// Project applies D·W to each row of x.
func (l *Layer) Project(dst, x *Matrix) {
	if l.D == nil {
		l.W.Project(dst, x)
		return
	}
	l.D.Project(dst, project(l.W, x))
}

// BackProject applies (D·W)ᵀ to each row of y.
func (l *Layer) BackProject(dst, y *Matrix) { l.W.BackProject(dst, l.undoDictionary(y)) }

// undoDictionary is eq. 5: an orthonormal D is undone by its transpose.
func (l *Layer) undoDictionary(y *Matrix) *Matrix {
	if l.D == nil {
		return y
	}
	return backProject(l.D, y)
}

// Dense returns D·W, whose rows are what the units respond to.
func (l *Layer) Dense() *Matrix {
	if l.D == nil {
		return l.W.Dense()
	}
	return project(l.D, l.W.Dense().T().Clone()).T().Clone()
}

func project(a Linear, x *Matrix) *Matrix     { return (*arena)(nil).project(a, x) }
func backProject(a Linear, y *Matrix) *Matrix { return (*arena)(nil).backProject(a, y) }
