package svd

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

// checkJacobi decomposes a and checks everything that defines the result.
func checkJacobi[T mat.Float](t *testing.T, name string, a *mat.Dense[T]) *Result[T] {
	t.Helper()
	name = fmt.Sprintf("%s %d×%d", name, a.Rows(), a.Cols())
	before := wider(a)
	r, err := Jacobi(t.Context(), a)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if len(r.S) != min(a.Dims()) || !slices.Equal(descending(r.S), sequence(len(r.S))) || slices.ContainsFunc(r.S, func(s T) bool { return s < 0 }) {
		t.Errorf("%s: singular values %v", name, r.S)
	}
	checkOrthonormal(t, name+" U", r.U)
	checkOrthonormal(t, name+" V", r.V)
	us := fill[float64](a.Rows(), len(r.S), func(i, j int) float64 { return float64(r.U.At(i, j)) * float64(r.S[j]) })
	atMost(t, name+": |A − USVᵀ|", gap(before, mat.Product(us, wider(r.V).T())), slack(a)*frobenius(before))
	atMost(t, name+": the change in A", gap(before, wider(a)), 0)
	return r
}

func TestJacobiShapes(t *testing.T) { bothTypes(t, jacobiShapes[float32], jacobiShapes[float64]) }

func jacobiShapes[T mat.Float](t *testing.T) {
	shapes := [][2]int{{0, 0}, {0, 3}, {3, 0}, {1, 1}, {7, 1}, {1, 7}, {2, 2}, {5, 3}, {17, 17}, {33, 70}, {130, 101}}
	for _, shape := range shapes {
		for name, a := range awkward[T](shape[0], shape[1]) {
			checkJacobi(t, name, a)
		}
	}
	checkJacobi(t, "tall", gaussian[T](1, 2*stride+5, 9))
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		small := fill[T](1+random.IntN(6), 1+random.IntN(6), func(_, _ int) float64 { return float64(random.IntN(5) - 2) })
		checkJacobi(t, "small integers", small)
	}
}

func TestJacobiValues(t *testing.T) { bothTypes(t, jacobiValues[float32], jacobiValues[float64]) }

func jacobiValues[T mat.Float](t *testing.T) {
	check := func(a *mat.Dense[T], want ...float64) {
		t.Helper()
		for i, s := range checkJacobi(t, "known", a).S {
			atMost(t, fmt.Sprintf("the error in σ%d = %g", i, want[i]), math.Abs(float64(s)-want[i]), slack(a)*want[0])
		}
	}
	check(mat.FromSlice(2, 2, []T{1, 1, 1, 1}), 2, 0)
	check(mat.New[T](2, 2), 0, 0)
	check(mat.FromSlice(1, 3, []T{3, 4, 0}), 5)
	check(mat.FromSlice(3, 1, []T{3, 4, 0}), 5)
	a, s, _ := planted[T](90, 60, 1e-5)
	check(a, s...)
	for _, least := range []float64{1, 1 - 1e-9, 0.02} { // large and even enough for headStart
		a, s, _ = planted[T](150, 140, least)
		check(a, s...)
	}
}

func TestJacobiAtEveryScale(t *testing.T) {
	everyScale[float32](t, -149, 125)
	everyScale[float64](t, -1074, 1021)
}

func everyScale[T mat.Float](t *testing.T, least, most int) {
	for e := least; e <= most; e++ {
		unit := T(math.Ldexp(1, e))
		a := mat.FromSlice(2, 2, []T{3 * unit, 0, 4 * unit, 5 * unit})
		for i, want := range []float64{math.Sqrt(45), math.Sqrt(5)} {
			got := math.Ldexp(float64(must(Jacobi(t.Context(), a)).S[i]), -e)
			atMost(t, fmt.Sprintf("the error in σ%d at 2^%d", i, e), math.Abs(got-want), 4*epsilon[T]()*want+math.Ldexp(1, least-e))
		}
	}
	huge := T(math.Ldexp(1, most+2))
	a := mat.FromSlice(2, 2, []T{huge, huge, huge, -huge})
	checkOrthonormal(t, "huge", must(Polar(t.Context(), a)))
	a.Set(1, 1, huge)
	if _, err := Jacobi(t.Context(), a); err == nil || !strings.Contains(err.Error(), "overflow") {
		t.Errorf("an overflowing singular value gave error %v", err)
	}
}

// valuesAbove counts the singular values of a that exceed s. By Sylvester's
// law, they are the positive pivots of AᵀA − s²I, found here with 1600 bits.
func valuesAbove(a *mat.Dense[float64], s float64) (count int) {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(1600) }
	n, term := a.Cols(), number(0)
	g := make([][]*big.Float, n)
	for i := range g {
		for j := range i + 1 {
			sum := number(0)
			for k := range a.Rows() {
				sum.Add(sum, term.Mul(big.NewFloat(a.At(k, i)), big.NewFloat(a.At(k, j))))
			}
			g[i] = append(g[i], sum)
		}
		g[i][i].Sub(g[i][i], term.Mul(number(s), number(s)))
	}
	for k := range n {
		count += max(0, g[k][k].Sign())
		for i := k + 1; i < n; i++ {
			ratio := number(0).Quo(g[i][k], g[k][k])
			for j := k + 1; j <= i; j++ {
				g[i][j].Sub(g[i][j], term.Mul(ratio, g[j][k]))
			}
		}
	}
	return count
}

func TestJacobiKeepsRelativeAccuracy(t *testing.T) {
	graded[float32](t, 26)
	graded[float64](t, 200)
}

func graded[T mat.Float](t *testing.T, decades float64) {
	const m, n = panel + 8, panel + 4
	base, _, _ := planted[float64](m, n, 0.2)
	random := rand.New(rand.NewPCG(4, 4))
	rows, cols := random.Perm(m), random.Perm(n)
	for name, grade := range map[string]func(i, j int) float64{
		"rows":    func(i, _ int) float64 { return float64(rows[i]) / m },
		"columns": func(_, j int) float64 { return float64(cols[j]) / n },
		"both":    func(i, j int) float64 { return (float64(rows[i])/m + float64(cols[j])/n) / 2 },
	} {
		a := fill[T](m, n, func(i, j int) float64 { return base.At(i, j) * math.Pow(10, -decades*grade(i, j)) })
		r, margin := checkJacobi(t, name, a), 4*slack(a)
		if name == "both" { // No theorem covers this. At 56×52 in float64, LAPACK's gejsv too loses 4e-13.
			margin *= 16
		}
		for _, i := range []int{n / 2, n - 2, n - 1} {
			s := float64(r.S[i])
			if valuesAbove(wider(a), s*(1-margin)) <= i || valuesAbove(wider(a), s*(1+margin)) > i {
				t.Errorf("graded %s: σ%d = %g is off by more than %.2g of itself", name, i, r.S[i], margin)
			}
		}
	}
}

// entryPoints runs each exported function on a.
func entryPoints(ctx context.Context, a *mat.Dense[float32]) (results []*mat.Dense[float32], errs []error) {
	record := func(m *mat.Dense[float32], err error) { results, errs = append(results, m), append(errs, err) }
	record(Polar(ctx, a))
	record(PolarNear(ctx, a, mat.Identity[float32](a.Rows()).Slice(0, a.Rows(), 0, a.Cols())))
	record(Orthonormal(ctx, a))
	record(Complete(ctx, a))
	r, err := Jacobi(ctx, a)
	if err != nil {
		return results, append(errs, err)
	}
	return append(results, r.U, r.V, mat.FromSlice(1, len(r.S), r.S)), append(errs, nil)
}

func TestNotFiniteIsAnError(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		a := gaussian[float32](1, 40, 30)
		a.Set(7, 5, float32(bad))
		_, errs := entryPoints(t.Context(), a)
		for i, err := range errs {
			if err == nil || !strings.Contains(err.Error(), "row 7, column 5") {
				t.Errorf("function %d on %v: error %v", i, bad, err)
			}
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, errs := entryPoints(ctx, gaussian[float32](1, 110, 100))
	for i, err := range errs {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("function %d: error %v", i, err)
		}
	}
}

func TestSameBitsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	a := awkward[float32](200, 150)["zero lines"]
	want, errs := entryPoints(t.Context(), a)
	runtime.GOMAXPROCS(5)
	if got, _ := entryPoints(t.Context(), a); errors.Join(errs...) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("five cores differ from one; errors %v", errs)
	}
}
