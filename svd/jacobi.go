// Package svd computes singular value decompositions, polar factors (the
// solution of the orthogonal Procrustes problem) and orthonormal bases, for
// matrices of any shape and rank.
package svd

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

// A Result is the thin decomposition A = U·diag(S)·Vᵀ of an m×n matrix, with
// k = min(m, n).
type Result[T mat.Float] struct {
	U *mat.Dense[T] // m×k, with orthonormal columns
	S []T           // k singular values, in descending order
	V *mat.Dense[T] // n×k, with orthonormal columns
}

// Jacobi returns the singular value decomposition of a, by one-sided Jacobi
// rotations. U and V are orthonormal whatever a's rank.
//
// If a is a well-conditioned matrix with its rows or columns scaled, even the
// small singular values have nearly full relative accuracy, down to about
// 1e-28 of the largest in float32 and 1e-285 in float64.
//
// NaN or Inf in a is an error, and so is a singular value too large for T.
func Jacobi[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*Result[T], error) {
	if err := checkFinite(a); err != nil {
		return nil, err
	}
	wide := a.Rows() < a.Cols()
	work := oriented(a, wide)
	// Squared lengths must not overflow, and should be far from underflow.
	top := -math.Ilogb(tiny[T]())/2 - 4
	exponent := rescale(work, top)
	r, err := decompose(ctx, work)
	if err != nil {
		return nil, err
	}
	for i, s := range r.S {
		r.S[i] = T(math.Ldexp(float64(s), -exponent))
		if math.IsInf(float64(r.S[i]), 0) {
			return nil, errors.New("svd: the largest singular value overflows")
		}
	}
	if wide {
		r.U, r.V = r.V, r.U
	}
	return r, nil
}

// decompose factors a well-scaled matrix that is at least as tall as wide.
//
// Pivoted QR gives a square R with the same S and V as A, and whose rows are
// much nearer to orthogonal than A's columns. Rotating those rows until they
// are orthogonal leaves diag(S)·Vᵀ. The rotations need not be kept, since
// A·V = U·diag(S). Dividing by S would magnify the rounding errors in that
// product; but they lie along the columns with larger singular values, so
// orthonormalising in descending order removes them.
func decompose[T mat.Float](ctx context.Context, a *mat.Dense[T]) (*Result[T], error) {
	m, n := a.Dims()
	// With the long rows first, pivoted QR keeps each row's error in proportion to it.
	h, err := triangularise(ctx, pickRows(a, descending(rowNorms(a))).T().Clone(), true)
	if err != nil {
		return nil, err
	}
	unpivoted := mat.New[T](n, n)
	for i, from := range h.order {
		copy(unpivoted.Row(from), h.vectors.Row(i))
	}
	rows, err := headStart(ctx, unpivoted.T().Clone())
	if err != nil {
		return nil, err
	}
	if err := orthogonalise(ctx, rows); err != nil {
		return nil, err
	}
	lengths := rowNorms(rows)
	order := descending(lengths)
	slices.Sort(lengths)
	slices.Reverse(lengths)

	v, err := directions(ctx, pickRows(rows, order))
	if err != nil {
		return nil, err
	}
	images := h.vectors
	for lo := 0; lo < m && ctx.Err() == nil; lo += stride {
		hi := min(m, lo+stride)
		mat.Mul(images.Slice(0, n, lo, hi), v.T(), a.RowRange(lo, hi).T())
	}
	u, err := directions(ctx, images)
	if err != nil {
		return nil, err
	}
	return &Result[T]{U: u, S: lengths, V: v}, nil
}

// headStart makes the rows of a large float64 matrix nearly orthogonal at half
// the cost, by rotating them in float32 and then applying the whole turn in one
// product. That product mixes long rows into short ones, which costs less than
// n·ε of relative accuracy only if their lengths are within a factor n. So a
// graded matrix is returned as it is.
func headStart[T mat.Float](ctx context.Context, rows *mat.Dense[T]) (*mat.Dense[T], error) {
	n, lengths := rows.Rows(), rowNorms(rows)
	if epsilon[T]() == epsilon[float32]() || n < 128 || slices.Max(lengths) >= T(n)*slices.Min(lengths) {
		return rows, nil
	}
	rough, single := rows.Clone(), mat.New[float32](n, n)
	rescale(rough, 0)
	mat.Convert(single, rough)
	if err := orthogonalise(ctx, single); err != nil {
		return nil, err
	}
	mat.Convert(rough, pickRows(single, descending(rowNorms(single))))
	turn, err := directions(ctx, mat.Product(rough, rows.T()))
	if err != nil {
		return nil, err
	}
	return mat.Product(turn.T(), rows), nil
}

// directions returns orthonormal columns for rows that should be orthogonal
// already, correcting each by the ones before it. Cholesky does that fastest;
// Householder copes with rows that are zero or mere rounding error.
func directions[T mat.Float](ctx context.Context, rows *mat.Dense[T]) (*mat.Dense[T], error) {
	n := rows.Rows()
	rows.EachRow(func(_ int, row []T) {
		if length := mat.Norm(row); float64(length) > tiny[T]() {
			mat.Scale(row, 1/length)
		}
	})
	gram := mat.New[T](n, n)
	if err := gramOfRows(ctx, gram, rows); err != nil {
		return nil, err
	}
	switch distance := distanceFromIdentity(gram); {
	case distance <= float64(n)*epsilon[T]():
		return rows.T().Clone(), nil
	case distance > 0.25:
		return orthonormalise(ctx, rows, n)
	}
	f, err := solve.Cholesky(ctx, gram)
	if err == nil {
		err = solve.Lower(ctx, rows, f.L(), rows)
	}
	return rows.T().Clone(), err
}

// stride is how much of a long product is done between looks at the context.
const stride = 1024
