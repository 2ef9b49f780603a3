package svd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

// The polar factor of X = U·S·Vᵀ is U·Vᵀ: the same matrix with every singular
// value set to 1. For a wide X, the step
//
//	X ← (a·I + b·XXᵀ)·(I + c·XXᵀ)⁻¹·X
//
// keeps U and V and takes each singular value σ to σ·(a + bσ²)/(1 + cσ²). If
// all lie in [ℓ, 1], the weights of Nakatsukasa, Bai and Gygi's dynamically
// weighted Halley iteration raise ℓ as far as such a function can. A step is a
// symmetric product, a Cholesky factorisation and a solve. That is a tenth more
// work than a Newton–Schulz step, but it can multiply small singular values by
// hundreds where Newton–Schulz multiplies them by 2.6.
//
// The system's condition number is c, which grows as ℓ shrinks, and a step's
// backward error is about √c·ε. So ℓ is held above a floor, and a matrix with
// smaller singular values than that takes more steps. Only the measured
// distance of XXᵀ from I ends the iteration, so a wrong guess of ℓ costs time
// and never accuracy.

const maxSteps = 30

// errStalled sends a matrix from the iteration to Jacobi.
var errStalled = errors.New("svd: the polar iteration stalled")

// halley holds the weights of one step.
type halley struct{ a, b, c float64 }

// halleyFor returns the best weights for singular values in [low, 1].
func halleyFor(low float64) halley {
	l2 := min(low*low, 1)
	d := math.Cbrt(4 * (1 - l2) / (l2 * l2))
	root := math.Sqrt(1 + d)
	a := root + math.Sqrt(2-d+2*(2-l2)/(l2*root))
	b := (a - 1) * (a - 1) / 4
	return halley{a, b, a + b - 1}
}

// of returns what the step makes of the singular value s.
func (w halley) of(s float64) float64 { return s * (w.a + w.b*s*s) / (1 + w.c*s*s) }

// iterate overwrites the wide matrix x with its polar factor.
func iterate[T mat.Float](ctx context.Context, x *mat.Dense[T]) error {
	n, eps := float64(x.Rows()), epsilon[T]()
	gram, solved := mat.New[T](x.Rows(), x.Rows()), mat.New[T](x.Dims())
	var f solve.Factor[T]
	random := rand.New(rand.NewPCG(1, 1))
	// The floor on ℓ keeps √c·ε within about n·ε/6, and c·ε well below 1.
	boldest := halleyFor(math.Sqrt2 * math.Pow(min(max(100, n*n/36), 0.005/eps), -0.75))

	rescale(x, 0)
	low := 0.0 // ℓ, or 0 while it is unknown
	for step := range maxSteps {
		if err := gramOfRows(ctx, gram, x); err != nil {
			return err
		}
		if step == 0 {
			top := eigenvalueBound(gram)
			if top == 0 {
				break
			}
			scale(gram, 1/top)
			scale(x, 1/math.Sqrt(top))
		}
		distance := distanceFromIdentity(gram)
		if distance < 0.5 {
			low = max(low, math.Sqrt(1-distance))
		} else if low > 0.999 {
			low = 0 // the guess missed a small singular value
		}

		w := boldest
		if low == 0 {
			if err := refactor(ctx, &f, gram, 1/w.c); err != nil {
				return err
			}
			// Below the shift, eigenvalues cannot be told apart.
			if least := leastEigenvalue(&f, x.Rows(), random) - 1/w.c; least > 1/w.c {
				low = 0.8 * math.Sqrt(least)
			} else if step == 0 {
				jitter(x, random)
			}
		}
		if low > 0 {
			w = halleyFor(low)
			if err := refactor(ctx, &f, gram, 1/w.c); err != nil {
				return err
			}
		}

		// X ← b/c·X + (a − b/c)/c·(XXᵀ + I/c)⁻¹·X
		if err := f.SolveContext(ctx, solved, x); err != nil {
			return err
		}
		scale(x, w.b/w.c)
		add(x, (w.a-w.b/w.c)/w.c, solved)
		low = w.of(low)
		if distance*distance*distance < 16*eps { // a step leaves distance³/16
			return nil
		}
	}
	return errStalled
}

// gramOfRows sets gram = x·xᵀ.
func gramOfRows[T mat.Float](ctx context.Context, gram, x *mat.Dense[T]) error {
	n, m := x.Dims()
	gram.Zero()
	for lo := 0; lo < m && ctx.Err() == nil; lo += stride {
		part := x.Slice(0, n, lo, min(m, lo+stride))
		mat.MulAddLower(gram, 1, part, part.T())
	}
	mat.MirrorLower(gram)
	return ctx.Err()
}

func refactor[T mat.Float](ctx context.Context, f *solve.Factor[T], gram *mat.Dense[T], shift float64) error {
	err := f.Refactor(ctx, gram, shift)
	if errors.As(err, new(*solve.PivotError)) {
		return errStalled
	}
	return err
}

// eigenvalueBound returns the lesser of two norms that no eigenvalue exceeds.
func eigenvalueBound[T mat.Float](gram *mat.Dense[T]) float64 {
	sums := make([]float64, gram.Rows())
	gram.EachRow(func(i int, row []T) {
		var sum float64
		for _, v := range row {
			sum += math.Abs(float64(v))
		}
		sums[i] = sum
	})
	return min(mat.MaxAbs(sums), frobenius(gram))
}

// distanceFromIdentity returns the Frobenius norm of gram − I.
func distanceFromIdentity[T mat.Float](gram *mat.Dense[T]) float64 {
	lengths := make([]float64, gram.Rows())
	gram.EachRow(func(i int, row []T) {
		lengths[i] = math.Sqrt(float64((row[i]-1)*(row[i]-1) + 2*mat.Dot(row[:i], row[:i])))
	})
	return mat.Norm(lengths)
}

// leastEigenvalue estimates that of the n×n matrix behind f from above, by
// inverse iteration.
func leastEigenvalue[T mat.Float](f *solve.Factor[T], n int, random *rand.Rand) float64 {
	v := make([]T, n)
	for i := range v {
		v[i] = T(random.NormFloat64())
	}
	column := mat.FromSlice(n, 1, v)
	for range 6 {
		mat.Scale(v, 1/mat.Norm(v))
		f.SolveTo(column, column)
	}
	return 1 / float64(mat.Norm(v))
}

// jitter adds noise of norm about ε to x. A step cannot raise a singular value
// that is exactly zero, and this is no more than the step's own rounding error.
func jitter[T mat.Float](x *mat.Dense[T], random *rand.Rand) {
	seed, size := random.Uint64(), epsilon[T]()/math.Sqrt(float64(x.Cols()))
	x.EachRow(func(i int, row []T) {
		source := rand.NewPCG(seed, uint64(i))
		for j := range row {
			row[j] += T(size * 0x1p-63 * float64(int64(source.Uint64())))
		}
	})
}
