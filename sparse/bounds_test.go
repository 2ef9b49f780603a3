package sparse

import (
	"math"
	"testing"
)

func bounds(t *testing.T, p Problem) Bounds {
	t.Helper()
	b, err := p.Bounds()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-7*b }

// The expected values use exact binomial coefficients and SciPy's adaptive quadrature.
func TestBoundsAgainstQuadrature(t *testing.T) {
	for p, want := range map[Problem][4]float64{
		{784, 20, 1, 0.04}:          {59.41082837, 16.28860596, 67.77907241, 37.76839645},
		{5000000, 1000, 0.5, 0.001}: {3442.998593, 129.2867408, 4028.609073, 1602.143964},
		{100, 3, 100, 0.1}:          {2.139119189, 0.7793250937, 5.127965344, 4.009008819},
	} {
		b := bounds(t, p)
		if !near(b.F1, want[0]) || !near(b.F2, want[1]) || !near(b.G1, want[2]) || !near(b.G2, want[3]) {
			t.Errorf("%+v: got %+v, want %v", p, b, want)
		}
	}
}

// The paper prints lower bounds on g1 and g2, which a dense matrix attains.
func TestSparsityCostsMeasurements(t *testing.T) {
	for _, p := range []Problem{{30, 1, 1e-3, 1}, {784, 20, 1, 1}, {8e6, 1e5, 0.1, 1}, {1000, 10, 1e6, 1}} {
		n, k, power := float64(p.N), float64(p.K), p.Min*p.Min
		last := bounds(t, p)
		if !near(last.G1, 2*(logChoose(n, k)-1)/math.Log1p(k*power)) || !near(last.G2, 2*(math.Log(n-k+1)-1)/math.Log1p(power)) {
			t.Errorf("%+v: %+v are not the printed bounds", p, last)
		}
		for _, p.Density = range []float64{1e-4, 1e-6, 1e-9} {
			b := bounds(t, p)
			if !(b.G1 > last.G1 && b.G2 > last.G2) || math.IsInf(b.Sparse, 0) || b.Dense != last.Dense || b.Dense < k-1 {
				t.Errorf("%+v: %+v, after %+v at a higher density", p, b, last)
			}
			last = b
		}
	}
}

func TestBoundsRefuse(t *testing.T) {
	for _, p := range []Problem{{9, 0, 1, 1}, {9, 9, 1, 1}, {9, 2, 0, 1}, {9, 2, math.NaN(), 1}, {9, 2, 1, 0}, {9, 2, 1, 1e-12}, {9, 2, 1, 2}} {
		if _, err := p.Bounds(); err == nil {
			t.Errorf("%+v is accepted", p)
		}
	}
}
