package mat

import (
	"context"
	"fmt"

	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

// Mul sets dst = a·b. It panics if dst overlaps a or b.
func Mul[T Float](dst *Dense[T], a Matrix[T], b Operand[T]) {
	multiply(product[T]{c: dst, alpha: 1}, a, b)
}

// MulAdd adds alpha·a·b to dst. It panics if dst overlaps a or b.
func MulAdd[T Float](dst *Dense[T], alpha T, a Matrix[T], b Operand[T]) {
	multiply(product[T]{c: dst, alpha: alpha, add: true}, a, b)
}

// MulAddLower is MulAdd on the lower triangle of dst, at half the cost.
// Elements above the diagonal become unspecified.
func MulAddLower[T Float](dst *Dense[T], alpha T, a Matrix[T], b Operand[T]) {
	multiply(product[T]{c: dst, alpha: alpha, add: true, lower: true}, a, b)
}

// SymMul sets dst = a·aᵀ at half the cost of Mul. For xᵀx, pass x.T().
func SymMul[T Float](dst *Dense[T], a Matrix[T]) {
	l := a.layout()
	var transpose Operand[T] = l.stored
	if !l.transposed {
		transpose = l.stored.T()
	}
	multiply(product[T]{c: dst, alpha: 1, lower: true}, a, transpose)
	MirrorLower(dst)
}

// Product returns a·b in a new matrix.
func Product[T Float](a Matrix[T], b Operand[T]) *Dense[T] {
	c, _ := product[T]{}.result(a, b) // only a cancelled product fails
	return c
}

// ProductContext is Product for large factors: it stops soon after ctx is cancelled.
func ProductContext[T Float](ctx context.Context, a Matrix[T], b Operand[T]) (*Dense[T], error) {
	return product[T]{ctx: ctx}.result(a, b)
}

// SymProductContext is ProductContext at half the cost, if a·b is symmetric.
func SymProductContext[T Float](ctx context.Context, a Matrix[T], b Operand[T]) (*Dense[T], error) {
	c, err := product[T]{ctx: ctx, lower: true}.result(a, b)
	if err == nil {
		MirrorLower(c)
	}
	return c, err
}

func (p product[T]) result(a Matrix[T], b Operand[T]) (*Dense[T], error) {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	p.c, p.alpha = New[T](rows, cols), 1
	if multiply(p, a, b); p.cancelled() {
		return nil, p.ctx.Err()
	}
	return p.c, nil
}

// MulVec sets y = a·x. It panics if y overlaps a or x.
func MulVec[T Float](y []T, a Matrix[T], x []T) {
	Mul(FromSlice(len(y), 1, y), a, FromSlice(len(x), 1, x))
}

func multiply[T Float](p product[T], a Matrix[T], b Operand[T]) {
	m, k := a.Dims()
	kb, n := b.Dims()
	if k != kb || p.c.rows != m || p.c.cols != n {
		panic(fmt.Sprintf("mat: product of %d×%d and %d×%d into %d×%d", m, k, kb, n, p.c.rows, p.c.cols))
	}
	p.a, p.b, p.depth = a.layout(), b.layout(), k
	apart(p.c, p.a)
	apart(p.c, p.b)
	switch {
	case m == 0 || n == 0:
	case k == 0:
		if !p.add {
			p.c.Zero()
		}
	case p.b.packed != nil || p.lower:
		p.run()
	case n == 1 && p.c.stride == 1 && p.b.contiguous():
		p.matVec(p.a.stored, p.a.transposed, p.b.stored.data)
	case m == 1 && p.a.contiguous():
		p.matVec(p.b.stored, !p.b.transposed, p.a.stored.data)
	default:
		p.run()
	}
}

// contiguous reports whether the elements of a vector follow each other.
func (l layout[T]) contiguous() bool { return len(l.stored.data) == l.stored.rows*l.stored.cols }

// matVec is the product whose result is the vector m·x or mᵀ·x. It reads each
// element of m once, so packing would only add traffic.
func (p product[T]) matVec(m *Dense[T], transposed bool, x []T) {
	const grain = 1 << 16 // elements of m
	y := p.c.data
	if !p.add {
		clear(y)
	}
	if !transposed {
		sums := borrow[T](&vectorScratch, m.rows)
		defer release(&vectorScratch, sums)
		par.Ranges(m.rows, roundUp(grain/m.cols+1, 4), func(lo, hi int) {
			kernel.DotRows((*sums)[lo:hi], m.data[lo*m.stride:], m.stride, x)
		})
		kernel.Axpy(y, *sums, p.alpha)
		return
	}
	rows, weights := make([]int32, len(x)), make([]T, len(x))
	for i, v := range x {
		rows[i], weights[i] = int32(i), p.alpha*v
	}
	width := roundUp(max(ceilDiv(m.cols, par.Workers()), grain/m.rows), kernel.MaxTileCols)
	par.Ranges(m.cols, width, func(lo, hi int) {
		AddRows(y[lo:hi], m.Slice(0, m.rows, lo, hi), rows, weights)
	})
}
