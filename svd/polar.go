package svd

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cstp/cstp/mat"
)

// smallPolar is the size up to which Jacobi is used. A small singular matrix
// takes the iteration so many steps that their errors would pass 2n·ε.
const smallPolar = 96

// Polar returns the polar factor U·Vᵀ of a: of all matrices Q of a's shape
// with orthonormal columns (or rows, if a is wide), the nearest to a, and the
// one that maximises trace(Qᵀa). So Polar(XᵀY) is the rotation that minimises
// |X·Q − Y|.
//
// If a is singular, many matrices are equally near, and Polar returns one of
// them. NaN or Inf in a is an error.
func Polar[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*mat.Dense[T], error) {
	if err := checkFinite(a); err != nil {
		return nil, err
	}
	if min(a.Dims()) > smallPolar {
		if q, err := polarByIteration(ctx, a); err != errStalled {
			return q, err
		}
	}
	return polarByJacobi(ctx, a)
}

// PolarNear is [Polar], but stays near previous in the directions that a does
// not determine. previous has a's shape and is orthonormal.
//
// It returns Polar(a + τ·previous), where τ is √ε times a's root mean square
// singular value. So trace(Qᵀa) is never less than trace(previousᵀa), and an
// ill-conditioned a takes fewer steps.
func PolarNear[T mat.Float](ctx context.Context, a, previous *mat.Dense[T]) (*mat.Dense[T], error) {
	m, n := a.Dims()
	if previous.Rows() != m || previous.Cols() != n {
		panic(fmt.Sprintf("svd: the matrix is %d×%d but the previous factor is %d×%d", m, n, previous.Rows(), previous.Cols()))
	}
	if err := errors.Join(checkFinite(a), checkFinite(previous)); err != nil {
		return nil, err
	}
	sum := a.Clone()
	rescale(sum, 0)
	size := max(frobenius(sum), 0.5) // only a zero matrix has less
	add(sum, size*math.Sqrt(epsilon[T]()/float64(min(m, n))), previous)
	return Polar(ctx, sum)
}

func polarByJacobi[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*mat.Dense[T], error) {
	scaled := a.Clone()
	rescale(scaled, 0) // S is not wanted, and must not overflow
	r, err := Jacobi(ctx, scaled)
	if err != nil {
		return nil, err
	}
	mat.Mul(scaled, r.U, r.V.T())
	return scaled, nil
}

func polarByIteration[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*mat.Dense[T], error) {
	tall := a.Rows() > a.Cols()
	x := oriented(a, tall)
	if err := iterate(ctx, x); err != nil {
		return nil, err
	}
	if tall {
		x = x.T().Clone()
	}
	return x, nil
}
