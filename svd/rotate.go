package svd

import (
	"context"
	"errors"
	"math"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

// A sweep sorts the rows by length and rotates every pair once, in the order
// (0,1), (0,2), …, (1,2), (1,3), …. Rotations that share no row commute exactly,
// so the rows can be cut into blocks, with block i meeting block j in round i+j:
//
//	round    0    1    2    3    4    5    6
//	        0–0  0–1  0–2  0–3  1–3  2–3  3–3
//	                  1–1  1–2  2–2
//
// The meetings of a round run in parallel, and two blocks stay in cache while
// they meet. Every row still sees the same rotations in the same order, so
// neither the block size nor the number of cores changes a bit of the result.

const maxSweeps = 60 // convergence is quadratic, and takes about ten

// A vector is a row with its squared length.
type vector[T mat.Float] struct {
	entries []T
	square  float64
	// The most that this sweep's rotations found and did, where it was the
	// first of the pair: a cosine, and a move relative to the vector moved.
	cosine, move float64
}

// orthogonalise rotates pairs of rows of a until all are orthogonal.
func orthogonalise[T mat.Float](ctx context.Context, a *mat.Dense[T]) error {
	n := a.Rows()
	vectors := make([]vector[T], n)
	size := max(16, min(n/(6*par.Workers()), 64))
	blocks := (n + size - 1) / size
	tolerance := epsilon[T]() * max(2, math.Sqrt(float64(n))/2)
	for range maxSweeps {
		lengths := rowNorms(a)
		for i, from := range descending(lengths) {
			vectors[i] = vector[T]{entries: a.Row(from), square: float64(lengths[from]) * float64(lengths[from])}
		}
		for round := range 2*blocks - 1 {
			err := par.Try(ctx, blocks, func(i int) error {
				if j := round - i; i <= j && j < blocks {
					meet(vectors, i, j, size, tolerance)
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		// Once a pair is orthogonal, each later move spoils it by at most move·cosine.
		var cosine, move float64
		for _, v := range vectors {
			cosine, move = max(cosine, v.cosine), max(move, v.move)
		}
		if math.Sqrt(float64(n))*cosine*move <= tolerance {
			return nil
		}
	}
	return errors.New("svd: the Jacobi rotations did not converge")
}

// meet rotates each vector of block i against each later one of block j.
func meet[T mat.Float](vectors []vector[T], i, j, size int, tolerance float64) {
	end := min(len(vectors), (j+1)*size)
	for p := i * size; p < min(end-1, (i+1)*size); p++ {
		rotateAgainst(&vectors[p], vectors[max(p+1, j*size):end], tolerance)
	}
}

// rotateAgainst makes x orthogonal to each of the others in turn, unless their
// cosine is within the tolerance. Testing the cosine, and not the product, is
// what keeps short vectors accurate.
func rotateAgainst[T mat.Float](x *vector[T], others []vector[T], tolerance float64) {
	var product float64
	known := false // whether the last rotation has found the product already
	for k := range others {
		y := &others[k]
		if !known {
			product = float64(mat.Dot(x.entries, y.entries))
		}
		known = false
		shorter := min(x.square, y.square)
		cosine := math.Abs(product) / (math.Sqrt(x.square) * math.Sqrt(y.square))
		if shorter < tiny[T]() || cosine <= tolerance {
			continue
		}
		// tan 2θ = x·y / gap, and |θ| ≤ 45°.
		gap := (x.square - y.square) / 2
		tan := product / (gap + math.Copysign(math.Hypot(gap, product), gap))
		cos, shift := 1/math.Sqrt(1+tan*tan), tan*product
		if known = k+1 < len(others); known {
			product = float64(kernel.RotateDot(x.entries, y.entries, others[k+1].entries, T(cos), T(cos*tan)))
		} else {
			mat.Rotate(x.entries, y.entries, T(cos), T(cos*tan))
		}
		x.cosine, x.move = max(x.cosine, cosine), max(x.move, math.Abs(shift)/shorter/cosine)
		x.grow(shift)
		y.grow(-shift)
	}
}

// grow adds to the squared length, or measures it anew if the sum would cancel.
func (v *vector[T]) grow(by float64) {
	if v.square += by; v.square < -by {
		v.square = float64(mat.Dot(v.entries, v.entries))
	}
}
