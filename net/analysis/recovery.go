package analysis

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/omp"
	"github.com/cstp/cstp/sparse"
)

// Limits of [RecoveryRate].
const (
	MaxRecoverySide   = 1 << 13 // of N, and of m
	MaxRecoveryTrials = 1_000_000
)

// RecoveryRate returns the share of trials in which OMP finds the exact support
// of x from m measurements y = W·x + noise, under the model that p's bounds
// assume: W is the γ-sparsified Gaussian ensemble with entries of variance 1, the
// noise has variance 1, and the support is uniform. Each entry on it is ±p.Min,
// the least that the signal class allows. OMP is told K.
func RecoveryRate(ctx context.Context, p sparse.Problem, m, trials int, seed uint64) (float64, error) {
	const trialsPerMatrix = 20 // whose Gram matrix costs more than they do
	if err := CheckRecovery(p, m, trials); err != nil {
		return 0, err
	}
	rng, found := rand.New(rand.NewPCG(seed, uint64(m))), 0
	for left := trials; left > 0; left -= trialsPerMatrix {
		n, err := countRecovered(ctx, rng, p, m, min(left, trialsPerMatrix))
		if err != nil {
			return 0, err
		}
		found += n
	}
	return float64(found) / float64(trials), nil
}

// CheckRecovery reports whether [RecoveryRate] would refuse these arguments.
func CheckRecovery(p sparse.Problem, m, trials int) error {
	switch _, err := p.Bounds(); {
	case err != nil:
		return err
	case m < 1 || max(m, p.N) > MaxRecoverySide:
		return fmt.Errorf("measuring recovery needs m and N from 1 to %d, not %d and %d", MaxRecoverySide, m, p.N)
	case trials < 1 || trials > MaxRecoveryTrials:
		return fmt.Errorf("the trials must number from 1 to %d, not %d", MaxRecoveryTrials, trials)
	}
	return nil
}

// RecoverySizes returns a dozen round values of m, up to where OMP should
// nearly always succeed. Each of the K choices must stand out among N atoms,
// against the other entries and the noise, and a sparse column needs some entries.
func RecoverySizes(p sparse.Problem) (sizes []int) {
	const points, longestStep = 12, 600 // which stay within MaxRecoverySide
	enough := 3 * math.Log(float64(p.N)) * (float64(p.K) + 5/(p.Min*p.Min) + 0.3/p.Density)
	rough := min(max(enough/points, 1), longestStep)
	unit := math.Pow10(int(math.Log10(rough)))
	for i := range points {
		sizes = append(sizes, (i+1)*int(unit*math.Ceil(rough/unit)))
	}
	return sizes
}

// countRecovered draws one W, and tries it on several signals.
func countRecovered(ctx context.Context, rng *rand.Rand, p sparse.Problem, m, trials int) (found int, err error) {
	w, err := sparse.Gaussian[float64](rng, m, p.N, p.Density)
	if err != nil {
		return 0, err
	}
	_, _, entries := w.Raw()
	mat.Scale(entries, math.Sqrt(float64(m)))
	x, y := mat.New[float64](trials, p.N), mat.New[float64](trials, m)
	for i := range trials {
		for _, j := range rng.Perm(p.N)[:p.K] {
			x.Set(i, j, math.Copysign(p.Min, rng.NormFloat64()))
		}
	}
	w.Project(y, x)
	for i := range trials {
		for j := range m {
			y.Row(i)[j] += rng.NormFloat64()
		}
	}
	atoms, err := omp.NewDictionary(ctx, w.Transpose().Dense())
	if err != nil {
		return 0, err
	}
	codes, err := atoms.Encode(ctx, y, omp.Options{K: p.K})
	if err != nil {
		return 0, err
	}
	planted := sparse.FromDense(x)
	for i := range trials {
		got, _ := codes.Row(i)
		if want, _ := planted.Row(i); slices.Equal(got, want) {
			found++
		}
	}
	return found, nil
}
