package svd

import (
	"context"
	"errors"
	"math"
	"sync/atomic"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// A sweep rotates every pair of rows once. The rows are sorted by length and
// cut into B blocks, and in round r block i meets block (r − i) mod B:
//
//	round 0   0–0  1–4  2–3
//	round 1   0–1  2–4  3–3
//	round 2   0–2  1–1  3–4   …
//
// The meetings of a round share no row, so they run in parallel and their order
// cannot change the result. Two blocks stay in cache while their rows meet.

const (
	block     = 16 // rows
	maxSweeps = 60 // convergence is quadratic, and takes about ten
)

// A vector is a row with its squared length.
type vector[T mat.Float] struct {
	entries []T
	square  float64
}

// orthogonalise rotates pairs of rows of a until all are orthogonal.
func orthogonalise[T mat.Float](ctx context.Context, a *mat.Dense[T]) error {
	n := a.Rows()
	vectors, blocks := make([]vector[T], n), (n+block-1)/block
	tolerance := epsilon[T]() * max(2, math.Sqrt(float64(n))/2)
	for range maxSweeps {
		lengths := rowNorms(a)
		for i, from := range descending(lengths) {
			vectors[i] = vector[T]{a.Row(from), float64(lengths[from]) * float64(lengths[from])}
		}
		var rotated atomic.Bool
		for round := range blocks {
			err := par.Try(ctx, blocks, func(i int) error {
				if j := (round - i + blocks) % blocks; i <= j && meet(vectors, i, j, tolerance) {
					rotated.Store(true)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		if !rotated.Load() {
			return nil
		}
	}
	return errors.New("svd: the Jacobi rotations did not converge")
}

// meet rotates each vector of block i against each later one of block j, and
// reports whether any pair needed it.
func meet[T mat.Float](vectors []vector[T], i, j int, tolerance float64) (rotated bool) {
	for p := i * block; p < min(len(vectors), (i+1)*block); p++ {
		for q := max(p+1, j*block); q < min(len(vectors), (j+1)*block); q++ {
			rotated = rotate(&vectors[p], &vectors[q], tolerance) || rotated
		}
	}
	return rotated
}

// rotate makes x and y orthogonal, unless their cosine is within the tolerance.
// Testing the cosine, and not the product, is what keeps short vectors accurate.
func rotate[T mat.Float](x, y *vector[T], tolerance float64) bool {
	if min(x.square, y.square) < tiny[T]() {
		return false
	}
	product := float64(mat.Dot(x.entries, y.entries))
	if math.Abs(product) <= tolerance*math.Sqrt(x.square)*math.Sqrt(y.square) {
		return false
	}
	// tan 2θ = x·y / gap, and |θ| ≤ 45°.
	gap := (x.square - y.square) / 2
	tan := product / (gap + math.Copysign(math.Hypot(gap, product), gap))
	cos := 1 / math.Sqrt(1+tan*tan)
	mat.Rotate(x.entries, y.entries, T(cos), T(cos*tan))
	x.grow(tan * product)
	y.grow(-tan * product)
	return true
}

// grow adds to the squared length, or measures it anew if the sum would cancel.
func (v *vector[T]) grow(by float64) {
	if v.square += by; v.square < -by {
		v.square = float64(mat.Dot(v.entries, v.entries))
	}
}
