package solve

import (
	"context"
	"fmt"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

const (
	leaf  = 32  // the largest triangle handled without products
	strip = 384 // the most right-hand sides in one task
)

// leafRows is 0, 1, 2, …: AddRows takes a list of rows.
var leafRows = func() (rows [leaf]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// A direction says which triangle a substitution reads.
type direction bool

const (
	forward  direction = true  // the lower one, from the top
	backward direction = false // the upper one, from the bottom
)

// Lower sets dst to the X of L·X = B, where L is the lower triangle of l.
// dst may be b, but must not otherwise overlap it. A zero on the diagonal is
// an error.
func Lower[T mat.Float](ctx context.Context, dst, l, b *mat.Dense[T]) error {
	return triangular(ctx, dst, l, b, forward)
}

// Upper is [Lower] for the upper triangle of u.
func Upper[T mat.Float](ctx context.Context, dst, u, b *mat.Dense[T]) error {
	return triangular(ctx, dst, u, b, backward)
}

func triangular[T mat.Float](ctx context.Context, dst, t, b *mat.Dense[T], dir direction) error {
	for i := range min(t.Dims()) {
		if t.At(i, i) == 0 {
			return fmt.Errorf("solve: triangular matrix is singular: diagonal entry %d is zero", i)
		}
	}
	return solveColumns(ctx, dst, t, b, dir)
}

// solveColumns copies b to dst and applies the given substitutions in turn.
func solveColumns[T mat.Float](ctx context.Context, dst, t, b *mat.Dense[T], dirs ...direction) error {
	n := t.Rows()
	checkShapes(dst, t, b, b.Rows())
	eachStrip(b.Cols(), func(lo, hi int) {
		x := dst.Slice(0, n, lo, hi)
		for i := range n {
			copy(x.Row(i), b.Row(i)[lo:hi])
		}
		for _, dir := range dirs {
			if ctx.Err() == nil {
				substitute(t, x, dir)
			}
		}
	})
	return ctx.Err()
}

// checkShapes panics unless t is n×n and dst is shaped like b.
func checkShapes[T mat.Float](dst, t, b *mat.Dense[T], n int) {
	if t.Rows() != n || t.Cols() != n || dst.Rows() != b.Rows() || dst.Cols() != b.Cols() {
		panic(fmt.Sprintf("solve: a %d×%d system does not fit a %d×%d right-hand side and a %d×%d result",
			t.Rows(), t.Cols(), b.Rows(), b.Cols(), dst.Rows(), dst.Cols()))
	}
}

// eachStrip shares n right-hand sides among the cores. The strips depend on n
// alone, so the result does not depend on the number of cores.
func eachStrip(n int, do func(lo, hi int)) {
	width := min(strip, (n/1024+1)*64)
	par.For((n+width-1)/width, func(i int) { do(i*width, min(n, (i+1)*width)) })
}

// substitute overwrites x with T⁻¹·x, for one triangle T of t. It solves half
// of the rows, takes them out of the other half with a product, and solves
// that.
func substitute[T mat.Float](t, x *mat.Dense[T], dir direction) {
	n := t.Rows()
	if n <= leaf || x.Cols() == 1 {
		substituteLeaf(t, x, dir)
		return
	}
	half := (n/leaf + 1) / 2 * leaf
	a0, a1, b0, b1 := 0, half, half, n
	if dir == backward {
		a0, a1, b0, b1 = b0, b1, a0, a1
	}
	solved, rest := x.RowRange(a0, a1), x.RowRange(b0, b1)
	substitute(t.Slice(a0, a1, a0, a1), solved, dir)
	mat.MulAdd(rest, -1, t.Slice(b0, b1, a0, a1), solved)
	substitute(t.Slice(b0, b1, b0, b1), rest, dir)
}

// known returns the row that a substitution solves at the given step, and the
// range of rows that it has solved by then.
func (dir direction) known(step, n int) (row, lo, hi int) {
	if dir == forward {
		return step, 0, step
	}
	return n - 1 - step, n - step, n
}

// substituteLeaf computes xᵢ = (bᵢ − Σ tᵢⱼ·xⱼ) / tᵢᵢ, a row at a time.
func substituteLeaf[T mat.Float](t, x *mat.Dense[T], dir direction) {
	n := t.Rows()
	if x.Cols() == 1 {
		column := mat.New[T](1, n)
		mat.Copy(column, x.T())
		v := column.Row(0)
		for step := range n {
			i, lo, hi := dir.known(step, n)
			v[i] = (v[i] - mat.Dot(t.Row(i)[lo:hi], v[lo:hi])) / t.At(i, i)
		}
		mat.Copy(x, column.T())
		return
	}
	data, stride := x.Raw()
	weights := make([]T, n)
	for step := range n {
		i, lo, hi := dir.known(step, n)
		coefficients, row := t.Row(i), x.Row(i)
		for j, v := range coefficients[lo:hi] {
			weights[j] = -v
		}
		kernel.AddRows(row, data, stride, leafRows[lo:hi], weights)
		kernel.Scale(row, 1/coefficients[i])
	}
}
