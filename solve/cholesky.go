// Package solve factors symmetric positive definite matrices, solves
// triangular systems, and fits ridge regressions from samples or from
// accumulated moments. Samples are rows.
package solve

import (
	"context"
	"fmt"
	"math"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

// The factorisation goes down the diagonal one tile at a time:
//
//	⎡A₁₁  · ⎤   ⎡L₁₁  0 ⎤ ⎡L₁₁ᵀ L₂₁ᵀ⎤      L₂₁ᵀ = L₁₁⁻¹·A₂₁ᵀ
//	⎣A₂₁ A₂₂⎦ = ⎣L₂₁ L₂₂⎦ ⎣ 0   L₂₂ᵀ⎦      L₂₂·L₂₂ᵀ = A₂₂ − L₂₁·L₂₁ᵀ
//
// Nearly all the work is the product in the second formula, which the cores
// share tile by tile. Whoever updates the next diagonal tile factors it at
// once, while the others go on, so no core waits for it. A diagonal tile is
// factored the same way with smaller tiles.
//
// The result holds L below the diagonal and Lᵀ above it, so that forward and
// back substitution both read along rows.

// A Factor is the Cholesky factorisation A = L·Lᵀ. Several goroutines may solve
// with it at once.
type Factor[T mat.Float] struct {
	both *mat.Dense[T] // L below the diagonal, Lᵀ above
}

// A PivotError reports a matrix that is not positive definite to working
// precision.
type PivotError struct {
	Index int     // the row, from 0, at which the factorisation stopped
	Value float64 // what the rows before it left of its diagonal entry
}

func (e *PivotError) Error() string {
	return fmt.Sprintf("solve: matrix is not positive definite to working precision: pivot %d is %.3g", e.Index, e.Value)
}

// Cholesky factors the symmetric positive definite matrix a, of which it uses
// the lower triangle only. It returns a [*PivotError] if a pivot is negative,
// not finite, subnormal, or so small beside its diagonal entry that it is
// rounding error.
func Cholesky[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*Factor[T], error) {
	return CholeskyShifted(ctx, a, 0)
}

// CholeskyShifted factors a + shift·I, as [Cholesky] does a.
func CholeskyShifted[T mat.Float](ctx context.Context, a *mat.Dense[T], shift float64) (*Factor[T], error) {
	f := new(Factor[T])
	if err := f.Refactor(ctx, a, shift); err != nil {
		return nil, err
	}
	return f, nil
}

// Refactor makes f, which may be the zero Factor, that of a + shift·I. It
// reuses f's memory if the size is the same. After an error f must not be used,
// except to Refactor again.
func (f *Factor[T]) Refactor(ctx context.Context, a *mat.Dense[T], shift float64) error {
	n, cols := a.Dims()
	if n != cols {
		panic(fmt.Sprintf("solve: Cholesky needs a square matrix, not %d×%d", n, cols))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if f.both == nil || f.both.Rows() != n {
		f.both = mat.New[T](n, n)
	}
	noise := make([]T, n)
	par.Ranges(n, 128, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := f.both.Row(i)
			copy(row, a.Row(i)[:i+1])
			row[i] += T(shift)
			// The entries are often rounded sums themselves, and pivot i adds i more terms.
			noise[i] = max(row[i], 0) * mat.Epsilon[T]() * T(32+math.Sqrt(float64(i))/2)
		}
	})
	return factor(ctx, f.both, noise, 0)
}

// factor overwrites a with L and Lᵀ. Its first row is row first of the whole
// matrix, whose pivot i must exceed noise[i].
func factor[T mat.Float](ctx context.Context, a *mat.Dense[T], noise []T, first int) error {
	n := a.Rows()
	if n <= leaf {
		return factorLeaf(a, noise, first)
	}
	size := tileSize(n)
	count := (n + size - 1) / size
	tile := func(i, j int) *mat.Dense[T] {
		return a.Slice(i*size, min(n, (i+1)*size), j*size, min(n, (j+1)*size))
	}
	panel := make([]*mat.Packed[T], count)
	err := factor(ctx, tile(0, 0), noise, first)
	for k := 0; k < count-1 && err == nil; k++ {
		next, rest := k+1, count-k-1
		par.For(rest, func(t int) {
			below, beside := tile(next+t, k), tile(k, next+t)
			mat.Copy(beside, below.T())
			substitute(tile(k, k), beside, forward)
			mat.Copy(below, beside.T())
			if k == 0 {
				panel[next+t] = mat.Pack(below.T())
			} else {
				panel[next+t].Repack(below.T())
			}
		})
		err = par.Try(ctx, rest*rest, func(t int) error {
			i, j := next+t%rest, next+t/rest
			switch {
			case i > j:
				mat.MulAdd(tile(i, j), -1, tile(i, k), panel[j])
			case i == j:
				mat.MulAddLower(tile(i, j), -1, tile(i, k), panel[j])
			}
			if t == 0 {
				return factor(ctx, tile(next, next), noise, first+next*size)
			}
			return nil
		})
	}
	return err
}

// tileSize trades the product's speed on large tiles against having enough of
// them to share.
func tileSize(n int) int {
	switch {
	case n > 1536:
		return 320
	case n > 320:
		return 128
	}
	return leaf
}

// factorLeaf is the textbook factorisation, a row of U = Lᵀ at a time:
// uⱼ = (aⱼ − Σᵢ uᵢⱼ·uᵢ) / uⱼⱼ. Updating whole rows is faster than stopping at
// the diagonal, and what falls left of it is then replaced by L.
func factorLeaf[T mat.Float](a *mat.Dense[T], noise []T, first int) error {
	n := a.Rows()
	data, stride := a.Raw()
	weights := make([]T, n)
	for j := range n {
		row := a.Row(j)
		for i := range j {
			weights[i] = -data[i*stride+j]
		}
		for i := j + 1; i < n; i++ {
			row[i] = data[i*stride+j]
		}
		kernel.AddRows(row, data, stride, leafRows[:j], weights)
		pivot := row[j]
		if subnormal := pivot*mat.Epsilon[T]() == 0; subnormal || !(pivot > noise[first+j]) {
			return &PivotError{first + j, float64(pivot)}
		}
		root := T(math.Sqrt(float64(pivot)))
		kernel.Scale(row, 1/root)
		for i, w := range weights[:j] {
			row[i] = -w
		}
		row[j] = root
	}
	return nil
}

// L returns a copy of the lower triangular factor.
func (f *Factor[T]) L() *mat.Dense[T] {
	l := f.both.Clone()
	for i := range l.Rows() {
		clear(l.Row(i)[i+1:])
	}
	return l
}

// SolveTo sets dst to the X of A·X = B. dst may be b, but must not otherwise
// overlap it.
func (f *Factor[T]) SolveTo(dst, b *mat.Dense[T]) {
	_ = f.SolveContext(context.Background(), dst, b) // only cancellation fails
}

// SolveContext is [Factor.SolveTo] for large systems: it stops early, leaving
// dst unspecified, if ctx ends.
func (f *Factor[T]) SolveContext(ctx context.Context, dst, b *mat.Dense[T]) error {
	return solveColumns(ctx, dst, f.both, b, forward, backward)
}

// SolveRowsTo sets dst to the X of X·A = B: each row is a system. dst may be
// b, but must not otherwise overlap it.
func (f *Factor[T]) SolveRowsTo(dst, b *mat.Dense[T]) {
	n := f.both.Rows()
	checkShapes(dst, f.both, b, b.Cols())
	eachStrip(b.Rows(), func(lo, hi int) {
		x := mat.New[T](n, hi-lo)
		mat.Copy(x, b.RowRange(lo, hi).T())
		substitute(f.both, x, forward)
		substitute(f.both, x, backward)
		mat.Copy(dst.RowRange(lo, hi), x.T())
	})
}

// Inverse returns A⁻¹, exactly symmetric. Solving is more accurate than
// multiplying by it.
func (f *Factor[T]) Inverse() *mat.Dense[T] {
	n := f.both.Rows()
	inverse := mat.Identity[T](n)
	// From the diagonal down, a column of A⁻¹ depends only on the trailing part of L.
	eachStrip(n, func(lo, hi int) {
		t, x := f.both.Slice(lo, n, lo, n), inverse.Slice(lo, n, lo, hi)
		substitute(t, x, forward)
		substitute(t, x, backward)
	})
	mat.MirrorLower(inverse)
	return inverse
}
