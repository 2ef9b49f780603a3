package solve

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

func bothTypes(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// gaussian returns a view into a wider matrix, so that strides are tested too.
func gaussian[T mat.Float](seed uint64, m, n int) *mat.Dense[T] {
	random, data := rand.New(rand.NewPCG(seed, 0)), make([]T, m*(n+1))
	for i := range data {
		data[i] = T(random.NormFloat64())
	}
	return mat.FromSlice(m, n+1, data).Slice(0, m, 0, n)
}

func definite[T mat.Float](n int) *mat.Dense[T] {
	a := mat.New[T](n, n)
	mat.SymMul(a, gaussian[T](1, n, n+n/4+2))
	return a
}

func wider[T mat.Float](a *mat.Dense[T]) *mat.Dense[float64] {
	c := mat.New[float64](a.Dims())
	mat.Convert(c, a)
	return c
}

func norm(a *mat.Dense[float64]) (length float64) {
	for i := range a.Rows() {
		length = math.Hypot(length, mat.Norm(a.Row(i)))
	}
	return length
}

// checkProduct checks that a·b = c, within a few roundings of |a|·|b|.
func checkProduct[T mat.Float](t *testing.T, what string, a, b, c *mat.Dense[T]) {
	t.Helper()
	residual := wider(c)
	mat.MulAdd(residual, -1, wider(a), wider(b))
	if limit := 4 * float64(mat.Epsilon[T]()) * norm(wider(a)) * norm(wider(b)); !(norm(residual) <= limit) {
		t.Errorf("%s, %d×%d: the residual is %.3g, above %.3g", what, b.Rows(), b.Cols(), norm(residual), limit)
	}
}

func TestCholesky(t *testing.T) { bothTypes(t, cholesky[float32], cholesky[float64]) }

func cholesky[T mat.Float](t *testing.T) {
	for _, n := range []int{0, 1, 2, 30, leaf, leaf + 1, 2 * leaf, 150, 330} {
		a := definite[T](n)
		lower := a.Clone()
		for i := range n {
			for j := range i {
				lower.Set(j, i, T(math.NaN()))
			}
		}
		f := must(Cholesky(t.Context(), lower))
		l, u := f.L(), f.L().T().Clone()
		checkProduct(t, "L·Lᵀ", l, u, a)
		checkProduct(t, "A·A⁻¹", a, f.Inverse(), mat.Identity[T](n))
		for _, count := range []int{0, 1, 2, 97} {
			b, x := gaussian[T](2, n, count), gaussian[T](3, n, count)
			f.SolveTo(x, b)
			checkProduct(t, "A·X", a, x, b)

			rows := b.T().Clone()
			f.SolveRowsTo(rows, rows)
			checkProduct(t, "X·A", rows, a, b.T().Clone())

			x = must(x, Lower(t.Context(), x, f.both, b))
			checkProduct(t, "L·X", l, x, b)
			x = b.Clone()
			x = must(x, Upper(t.Context(), x, f.both, x))
			checkProduct(t, "U·X", u, x, b)
		}
	}
}

func TestCholeskyLargeTiles(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	const n = 1601
	a, b, x := gaussian[float32](1, n, n), gaussian[float32](2, n, 3), mat.New[float32](n, 3)
	mat.MirrorLower(a)
	must(CholeskyShifted(t.Context(), a, 100)).SolveTo(x, b) // a's eigenvalues are within ±2√n
	for i := range n {
		a.Row(i)[i] += 100
	}
	checkProduct(t, "A·X", a, x, b)
}

func TestRefactorForgetsThePast(t *testing.T) {
	var f Factor[float64]
	for _, n := range []int{70, 70, 5} {
		a := definite[float64](n)
		if f.Refactor(t.Context(), a, math.NaN()) == nil {
			t.Error("a shift of NaN was accepted")
		}
		l := must(&f, f.Refactor(t.Context(), a, 0)).L()
		checkProduct(t, "L·Lᵀ", l, l.T().Clone(), a)
	}
}

func TestCholeskyNamesThePivot(t *testing.T) {
	for _, bad := range []float64{-1, 0, 1e-320, math.NaN(), math.Inf(1), math.Inf(-1)} {
		for _, at := range [][2]int{{0, 0}, {leaf - 1, leaf - 1}, {leaf, leaf}, {299, 299}, {250, 3}} {
			if at[0] != at[1] && math.Abs(bad) <= 1 {
				continue
			}
			a := mat.Identity[float64](300)
			a.Set(at[0], at[1], bad)
			_, err := Cholesky(t.Context(), a)
			if pivot := new(PivotError); !errors.As(err, &pivot) || pivot.Index != at[0] {
				t.Errorf("%v at %v: error %v", bad, at, err)
			}
		}
	}
}

func TestTriangularRefusesZeroDiagonal(t *testing.T) {
	l, b := mat.FromSlice(2, 2, []float64{1, 0, 1, 0}), mat.New[float64](2, 1)
	if err := Lower(t.Context(), b, l, b); err == nil || !strings.Contains(err.Error(), "entry 1") {
		t.Errorf("error %v", err)
	}
}

func TestShapeMismatchPanics(t *testing.T) {
	ctx, a, b := t.Context(), mat.Identity[float64](2), mat.New[float64](3, 4)
	f := must(Cholesky(ctx, a))
	for i, call := range []func(){
		func() { Cholesky(ctx, b) },
		func() { f.SolveTo(b, b) },
		func() { f.SolveRowsTo(b, b) },
		func() { Ridge(ctx, a, b, 1) },
		func() { NewMoments[float64](2, 2).Add(a, b) },
	} {
		func() {
			defer func() {
				if message := fmt.Sprint(recover()); !strings.Contains(message, "3×4") {
					t.Errorf("call %d: panic %q", i, message)
				}
			}()
			call()
		}()
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, wide := definite[float64](5), gaussian[float64](1, 5, 9)
	_, factoring := Cholesky(ctx, a)
	_, tallFit := Ridge(ctx, a, a, 1)
	_, wideFit := Ridge(ctx, wide, a, 1)
	for i, err := range []error{factoring, tallFit, wideFit, Lower(ctx, wide, a, wide)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: error %v", i, err)
		}
	}
}

func TestSameBitsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x, y := gaussian[float32](1, 400, 330), gaussian[float32](2, 400, 100)
	want, wantB, _ := RidgeIntercept(t.Context(), x, y, 1)
	runtime.GOMAXPROCS(5)
	if got, gotB, err := RidgeIntercept(t.Context(), x, y, 1); err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(gotB, wantB) {
		t.Errorf("five cores differ from one; error %v", err)
	}
}
