package solve

import (
	"fmt"
	"testing"

	"github.com/cstp/cstp/mat"
)

// testdata/peers/solve.py times the same rows in LAPACK and scikit-learn.

func BenchmarkCholesky(b *testing.B) {
	for _, n := range []int{1000, 4000} {
		b.Run(fmt.Sprint("float32/", n), func(b *testing.B) { benchmarkCholesky[float32](b, n) })
		b.Run(fmt.Sprint("float64/", n), func(b *testing.B) { benchmarkCholesky[float64](b, n) })
	}
}

func benchmarkCholesky[T mat.Float](b *testing.B, n int) {
	a := gaussian[T](1, n, n).Clone()
	for i := range n {
		a.Set(i, i, T(n))
	}
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			must(Cholesky(b.Context(), a))
		}
	})
	b.Run("reused", func(b *testing.B) {
		f := must(Cholesky(b.Context(), a))
		for b.Loop() {
			must(f, f.Refactor(b.Context(), a, 0))
		}
	})
}

// BenchmarkSmallSystem is what a sparse layer does for each of its rows.
func BenchmarkSmallSystem(b *testing.B) {
	for _, n := range []int{30, 128} {
		b.Run(fmt.Sprint("float32/", n), func(b *testing.B) {
			a, rhs, x := definite[float32](n), gaussian[float32](2, n, 1), mat.New[float32](n, 1)
			for b.Loop() {
				must(Cholesky(b.Context(), a)).SolveTo(x, rhs)
			}
		})
	}
}

func BenchmarkSolve(b *testing.B) {
	const n = 3000
	b.Run("float32/3000x3000", func(b *testing.B) {
		f := must(CholeskyShifted(b.Context(), gaussian[float32](1, n, n), n))
		rhs, x := gaussian[float32](2, n, n).Clone(), mat.New[float32](n, n)
		for b.Loop() {
			f.SolveTo(x, rhs)
		}
	})
}

func BenchmarkRidge(b *testing.B) {
	b.Run("float32", benchmarkRidge[float32])
	b.Run("float64", benchmarkRidge[float64])
}

func benchmarkRidge[T mat.Float](b *testing.B) {
	x, y := gaussian[T](1, 60000, 2000).Clone(), gaussian[T](2, 60000, 10).Clone()
	b.Run("60000x2000/plain", func(b *testing.B) {
		for b.Loop() {
			must(Ridge(b.Context(), x, y, 1))
		}
	})
	b.Run("60000x2000/intercept", func(b *testing.B) {
		for b.Loop() {
			w, _, err := RidgeIntercept(b.Context(), x, y, 1)
			must(w, err)
		}
	})
}
