package analysis

import (
	"math"
	"slices"
	"testing"

	"github.com/cstp/cstp/sparse"
)

func recoveryRate(t *testing.T, p sparse.Problem, m, trials int) float64 {
	t.Helper()
	rate, err := RecoveryRate(t.Context(), p, m, trials, 1)
	if err != nil {
		t.Fatal(err)
	}
	return rate
}

// With two orthogonal atoms of squared norm m, OMP compares |√m·x + noise| with
// |noise|, and is right with probability q² + (1−q)², where q = Φ(√(m/2)·x).
// Long Gaussian atoms are close to that.
func TestRecoveryRateFollowsTheNoiseModel(t *testing.T) {
	const m, least = 400, 0.08
	q := (1 + math.Erf(math.Sqrt(m)*least/2)) / 2
	for _, density := range []float64{1, 0.5} {
		got := recoveryRate(t, sparse.Problem{N: 2, K: 1, Min: least, Density: density}, m, 2010)
		if want := q*q + (1-q)*(1-q); math.Abs(got-want) > 0.03 {
			t.Errorf("density %v: rate %v, want %v", density, got, want)
		}
	}
}

func TestRecoveryFailsAtTheBoundAndSucceedsAtTheLargestSize(t *testing.T) {
	for _, density := range []float64{1, 0.05} {
		p := sparse.Problem{N: 100, K: 5, Min: 1, Density: density}
		b, _ := p.Bounds()
		if low, high := recoveryRate(t, p, int(b.Sparse), 100), recoveryRate(t, p, slices.Max(RecoverySizes(p)), 100); low > 0.1 || high < 0.9 {
			t.Errorf("density %v: the rate goes from %v to %v", density, low, high)
		}
	}
	if rate := recoveryRate(t, sparse.Problem{N: 50, K: 5, Min: 1, Density: 1e-9}, 2, 5); rate != 0 {
		t.Errorf("an empty W recovers %v", rate)
	}
}
