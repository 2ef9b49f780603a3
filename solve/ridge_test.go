package solve

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

// checkMinimum checks that the objective's gradient vanishes at w and, unless
// it is nil, at the intercept b.
func checkMinimum[T mat.Float](t *testing.T, x, y, w *mat.Dense[T], b []T, lambda float64) {
	t.Helper()
	residual, sums := mat.Product(wider(x), wider(w)), make([]float64, len(b))
	for i := range x.Rows() {
		mat.Axpy(residual.Row(i), -1, wider(y.RowRange(i, i+1)).Row(0))
		for j, v := range b {
			residual.Row(i)[j] += float64(v)
			sums[j] += residual.At(i, j)
		}
	}
	gradient := mat.Product(wider(x).T(), residual)
	mat.MulAdd(gradient, lambda, mat.Identity[float64](w.Rows()), wider(w))
	limit := 8 * float64(mat.Epsilon[T]()) * norm(wider(x)) * norm(wider(y))
	if slope := math.Hypot(norm(gradient), mat.Norm(sums)); !(slope <= limit) {
		t.Errorf("%d×%d, λ = %g: the gradient is %.3g, above %.3g", x.Rows(), x.Cols(), lambda, slope, limit)
	}
}

func TestRidge(t *testing.T) { bothTypes(t, ridgeMinimises[float32], ridgeMinimises[float64]) }

func ridgeMinimises[T mat.Float](t *testing.T) {
	for _, shape := range [][3]int{{3, 1, 1}, {40, 7, 3}, {4500, 20, 2}, {300, 110, 60}, {2, 5, 1}, {60, 130, 4}, {10, 2100, 1}} {
		x, y := gaussian[T](1, shape[0], shape[1]), gaussian[T](2, shape[0], shape[2])
		for _, lambda := range []float64{0, 0.5, 300} {
			checkMinimum(t, x, y, must(Ridge(t.Context(), x, y, lambda)), nil, lambda)
			w, b, err := RidgeIntercept(t.Context(), x, y, lambda)
			checkMinimum(t, x, y, must(w, err), b, lambda)
		}
	}
}

func TestWideRidgeNeverFormsTheGramMatrix(t *testing.T) {
	const inputs = 1 << 20 // whose Gram matrix would take 8 TB
	x := mat.New[float64](1, inputs)
	x.Set(0, inputs-1, 2)
	if w := must(Ridge(t.Context(), x, mat.FromSlice(1, 1, []float64{8}), 12)); w.At(inputs-1, 0) != 1 {
		t.Errorf("the weight is %v, not 2·8/(4+12)", w.At(inputs-1, 0))
	}
}

func TestMoments(t *testing.T) { bothTypes(t, moments[float32], moments[float64]) }

func moments[T mat.Float](t *testing.T) {
	x, y := gaussian[T](1, 200, 60), gaussian[T](2, 200, 3)
	for i := range 200 { // drifting, so that the blocks' means differ
		x.Row(i)[0] += T(i) / 40
		y.Row(i)[1] -= T(i) / 50
	}
	plain, centred := NewMoments[T](60, 3), NewCentredMoments[T](60, 3)
	cuts := []int{0, 0, 1, 70, 70, 72, 200}
	for i, hi := range cuts[1:] {
		plain.Add(x.RowRange(cuts[i], hi), y.RowRange(cuts[i], hi))
		centred.Add(x.RowRange(cuts[i], hi), y.RowRange(cuts[i], hi))
		checkProduct(t, "XᵀX", x.RowRange(0, hi).T().Clone(), x.RowRange(0, hi), plain.Gram())
	}
	checkProduct(t, "XᵀY", x.T().Clone(), y, plain.Cross())
	if want := math.Pow(norm(wider(x)), 2) / 60; math.Abs(plain.MeanDiagonal()/want-1) > 1e-6 || plain.Count() != 200 {
		t.Errorf("%d samples with mean diagonal %g, not 200 with %g", plain.Count(), plain.MeanDiagonal(), want)
	}
	for _, lambda := range []float64{50, 0, 2} {
		checkMinimum(t, x, y, must(plain.Ridge(t.Context(), lambda)), nil, lambda)
		w := must(centred.Ridge(t.Context(), lambda))
		checkMinimum(t, x, y, w, centred.Intercept(w), lambda)
	}
}

func TestRidgeCentresBeforeMultiplying(t *testing.T) {
	x, y := mat.FromSlice(2, 1, []float32{10000, 10001}), mat.FromSlice(2, 1, []float32{0, 1})
	w, b, err := RidgeIntercept(t.Context(), x, y, 0.5)
	if err != nil || w.At(0, 0) != 0.5 || b[0] != -4999.75 {
		t.Errorf("slope %v, intercept %v, error %v", w, b, err)
	}
}

func TestSingularRidge(t *testing.T) { bothTypes(t, singularRidge[float32], singularRidge[float64]) }

func singularRidge[T mat.Float](t *testing.T) {
	check := func(x *mat.Dense[T], index int) {
		t.Helper()
		_, err := Ridge(t.Context(), x, x.Slice(0, x.Rows(), 0, 1), 0)
		if pivot := new(PivotError); !errors.As(err, &pivot) || pivot.Index != index {
			t.Errorf("%d×%d: error %v, not one at pivot %d", x.Rows(), x.Cols(), err, index)
		}
	}
	check(mat.FromSlice(2, 2, []T{1, 1, 2, 2}), 1)
	for seed := range 300 { // the last column is a multiple of the first
		n := 2 + seed%60
		x := gaussian[T](uint64(seed), n+seed*3, n)
		for i := range x.Rows() {
			x.Set(i, n-1, x.At(i, 0)*T(1+seed%7))
		}
		check(x, n-1)
	}
}

func TestRidgeRefusesBadInput(t *testing.T) {
	for _, inputs := range []int{3, 9} {
		check := func(want string, lambda float64, spoil func(x, y *mat.Dense[float32])) {
			t.Helper()
			x, y := gaussian[float32](1, 5, inputs), gaussian[float32](2, 5, 2)
			spoil(x, y)
			_, plain := Ridge(t.Context(), x, y, lambda)
			_, _, centred := RidgeIntercept(t.Context(), x, y, lambda)
			for _, err := range []error{plain, centred} {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("error %v, without %q", err, want)
				}
			}
		}
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			check("samples: row 4, column 1", 1, func(x, _ *mat.Dense[float32]) { x.Set(4, 1, float32(bad)) })
			check("targets: row 2, column 0", 1, func(_, y *mat.Dense[float32]) { y.Set(2, 0, float32(bad)) })
			check("λ must be", bad, func(_, _ *mat.Dense[float32]) {})
		}
		check("λ must be", -1, func(_, _ *mat.Dense[float32]) {})
		check("pivot 0", 1, func(x, _ *mat.Dense[float32]) { x.Set(0, 0, 1e30) })
	}
	if _, err := NewMoments[float64](2, 1).Ridge(t.Context(), 1); err == nil {
		t.Error("a fit to no samples succeeded")
	}
}
