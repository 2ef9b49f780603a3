package svd

import (
	"fmt"
	"math"
	"testing"

	"github.com/cstp/cstp/mat"
)

// checkPolar checks what defines a polar factor of a: Q is orthonormal, and
// A = Q·H for a symmetric H whose trace is the sum of A's singular values.
func checkPolar[T mat.Float](t *testing.T, name string, a, q *mat.Dense[T]) {
	t.Helper()
	name = fmt.Sprintf("%s %d×%d", name, a.Rows(), a.Cols())
	checkOrthonormal(t, name, q)
	x, u := wider(a), wider(q)
	if x.Rows() < x.Cols() {
		x, u = x.T().Clone(), u.T().Clone()
	}
	h := mat.Product(u.T(), x)
	atMost(t, name+": |A − QHᵀ|", gap(x, mat.Product(u, h.T())), slack(a)*frobenius(x))
	var best float64
	for _, s := range must(Jacobi(t.Context(), x)).S {
		best += s
	}
	atMost(t, name+": the shortfall in trace(QᵀA)", best-inner(u, x), slack(a)*best)
}

// inner returns trace(aᵀb).
func inner(a, b *mat.Dense[float64]) (sum float64) {
	for i := range a.Rows() {
		sum += mat.Dot(a.Row(i), b.Row(i))
	}
	return sum
}

func TestPolarShapes(t *testing.T) { bothTypes(t, polarShapes[float32], polarShapes[float64]) }

func polarShapes[T mat.Float](t *testing.T) {
	for _, shape := range [][2]int{{0, 2}, {1, 1}, {3, 5}, {25, 25}, {40, 90}, {97, 97}, {130, 100}} {
		for name, a := range awkward[T](shape[0], shape[1]) {
			checkPolar(t, name, a, must(Polar(t.Context(), a)))
		}
	}
	a := gaussian[T](1, smallPolar+1, stride+5)
	checkPolar(t, "wide", a, must(Polar(t.Context(), a)))
}

func TestIterationNeedsNoFallback(t *testing.T) {
	bothTypes(t, noFallback[float32], noFallback[float64])
}

func noFallback[T mat.Float](t *testing.T) {
	for _, shape := range [][2]int{{30, 30}, {160, 160}, {200, 50}} {
		for name, a := range awkward[T](shape[0], shape[1]) {
			if q, err := polarByIteration(t.Context(), a); err == nil {
				checkOrthonormal(t, name, q)
			} else if name != "zero" {
				t.Errorf("%s %v: %v", name, shape, err)
			}
		}
	}
}

func TestPolarFindsPlantedFactor(t *testing.T) {
	bothTypes(t, plantedFactor[float32], plantedFactor[float64])
}

func plantedFactor[T mat.Float](t *testing.T) {
	for _, least := range []float64{1, 0.5, 1e-2, 1e-4} {
		for _, size := range []float64{1e-30, 1, 1e30} {
			a, _, want := planted[T](120, 100, least)
			scale(a, size)
			atMost(t, fmt.Sprintf("the error at condition %g and scale %g", 1/least, size),
				gap(wider(must(Polar(t.Context(), a))), want), slack(a)/least)
		}
	}
}

func TestPolarNear(t *testing.T) { bothTypes(t, polarNear[float32], polarNear[float64]) }

func polarNear[T mat.Float](t *testing.T) {
	const m, n = 70, 50
	previous := gramSchmidt(5, n, m).T().Clone()
	for name, a := range awkward[T](m, n) {
		q := must(PolarNear(t.Context(), a, convert[T](previous)))
		checkOrthonormal(t, name, q)
		best := inner(wider(must(Polar(t.Context(), a))), wider(a))
		allowed := 2 * math.Sqrt(n*epsilon[T]()) * frobenius(wider(a)) // 2nτ
		atMost(t, name+": the shortfall in trace(QᵀA)", best-inner(wider(q), wider(a)), allowed)
	}

	// This a swaps the first two columns of previous, and says nothing of the rest.
	want := fill[float64](m, n, func(i, j int) float64 { return previous.At(i, j^max(0, 1-j/2)) })
	a := mat.New[T](m, n)
	mat.Convert(a.Slice(0, m, 0, 2), want.Slice(0, m, 0, 2))
	q := must(PolarNear(t.Context(), a, convert[T](previous)))
	atMost(t, "the distance from the nearest optimum", gap(wider(q), want), 30*math.Sqrt(epsilon[T]()))
}

func TestBases(t *testing.T) { bothTypes(t, bases[float32], bases[float64]) }

func bases[T mat.Float](t *testing.T) {
	for _, shape := range [][2]int{{3, 0}, {1, 1}, {9, 4}, {49, 49}, {140, 100}} {
		m, n := shape[0], shape[1]
		for name, a := range awkward[T](m, n) {
			thin, full := must(Orthonormal(t.Context(), a)), must(Complete(t.Context(), a))
			checkOrthonormal(t, name, full)
			atMost(t, name+": the gap between the bases", gap(wider(thin), wider(full.Slice(0, m, 0, n))), slack(a))
			r := mat.Product(wider(thin).T(), wider(a))
			for i := range n {
				clear(r.Row(i)[:i])
				r.Set(i, i, max(0, r.At(i, i)))
			}
			atMost(t, name+": |A − QR|", gap(wider(a), mat.Product(wider(thin), r)), slack(a)*frobenius(wider(a)))
		}
		q := gramSchmidt(1, n, m).T().Clone()
		full := must(Complete(t.Context(), convert[T](q)))
		if full.Cols() != m {
			t.Fatalf("the completion of %d×%d has %d columns", m, n, full.Cols())
		}
		atMost(t, "the change in orthonormal columns", gap(q, wider(full.Slice(0, m, 0, n))), slack(full))
	}
}
