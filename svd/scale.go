package svd

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cstp/cstp/mat"
)

func checkFinite[T mat.Float](a *mat.Dense[T]) error {
	if err := mat.CheckFinite(a); err != nil {
		return fmt.Errorf("svd: %w", err)
	}
	return nil
}

func epsilon[T mat.Float]() float64 { return float64(mat.Epsilon[T]()) }

// tiny returns the least magnitude whose rounding errors are normal numbers.
func tiny[T mat.Float]() float64 {
	if epsilon[T]() > 0x1p-30 {
		return 0x1p-103
	}
	return 0x1p-970
}

// rescale multiplies a by the power of two that brings its largest entry just
// under 2^top, and returns that power's exponent.
func rescale[T mat.Float](a *mat.Dense[T], top int) int {
	var largest float64
	for i := range a.Rows() {
		largest = max(largest, float64(mat.MaxAbs(a.Row(i))))
	}
	_, exponent := math.Frexp(largest)
	for left := top - exponent; left != 0; {
		step := max(-120, min(left, 120)) // the whole factor might not fit in T
		scale(a, math.Ldexp(1, step))
		left -= step
	}
	return top - exponent
}

func scale[T mat.Float](a *mat.Dense[T], by float64) {
	a.EachRow(func(_ int, row []T) { mat.Scale(row, T(by)) })
}

// add sets dst += weight·a.
func add[T mat.Float](dst *mat.Dense[T], weight float64, a *mat.Dense[T]) {
	dst.EachRow(func(i int, row []T) { mat.Axpy(row, T(weight), a.Row(i)) })
}

func rowNorms[T mat.Float](a *mat.Dense[T]) []T {
	norms := make([]T, a.Rows())
	a.EachRow(func(i int, row []T) { norms[i] = T(mat.Norm(row)) })
	return norms
}

func frobenius[T mat.Float](a *mat.Dense[T]) float64 { return float64(mat.Norm(rowNorms(a))) }

// oriented returns a copy of a or of its transpose.
func oriented[T mat.Float](a *mat.Dense[T], transpose bool) *mat.Dense[T] {
	if transpose {
		return a.T().Clone()
	}
	return a.Clone()
}

// pickRows returns the matrix whose row i is row order[i] of a.
func pickRows[T mat.Float](a *mat.Dense[T], order []int) *mat.Dense[T] {
	picked := mat.New[T](len(order), a.Cols())
	picked.EachRow(func(i int, row []T) { copy(row, a.Row(order[i])) })
	return picked
}

// sequence returns 0, 1, …, n−1.
func sequence(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// descending returns the indices of x from its largest entry to its smallest.
func descending[T mat.Float](x []T) []int {
	order := sequence(len(x))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(x[j], x[i]) })
	return order
}
