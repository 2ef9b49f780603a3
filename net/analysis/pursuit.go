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

// A Puzzle is a sparse signal x to recover from y = W·x, with no noise. Puzzles
// with the same Length and Seed share the entries of x that they have in common.
type Puzzle struct {
	Length, Sparsity int     // of x
	Measurements     int     // rows of W
	Density          float64 // of W, which is from the sparsified Gaussian ensemble
	Seed             uint64
}

// A Pursuit is OMP's attempt at a Puzzle, an atom at a time.
type Pursuit struct {
	W      *mat.Dense[float64]
	Signal []float64
	Steps  []PursuitStep // from before the first atom to after the last

	Solved    bool // the last estimate has exactly the signal's support
	Trials    int  // signals like this one, itself included, that were tried with the same W
	Successes int  // how many of them OMP solved
}

// A PursuitStep is OMP's state after some number of atoms.
type PursuitStep struct {
	Atom         int // the last one chosen, or −1
	Estimate     []float64
	Residual     float64   // |y − W·estimate| / |y|
	Correlations []float64 // |cosine| of each column of W and the residual; the highest goes next
}

// Pursue draws the puzzle, and lets OMP choose as many atoms as the signal has entries.
func (p Puzzle) Pursue(ctx context.Context) (*Pursuit, error) {
	const trials, longest = 100, 1024
	if min(p.Sparsity, p.Measurements) < 1 || max(p.Sparsity, p.Measurements) > p.Length || p.Length > longest {
		return nil, fmt.Errorf("sparsity (%d) and measurements (%d) must be from 1 to the length (%d), and that at most %d", p.Sparsity, p.Measurements, p.Length, longest)
	}
	w, err := sparse.Gaussian[float64](rand.New(rand.NewPCG(p.Seed, 0)), p.Measurements, p.Length, p.Density)
	if err != nil {
		return nil, err
	}
	x, y := p.signals(trials), mat.New[float64](trials, p.Measurements)
	w.Project(y, x)
	r := &Pursuit{W: w.Dense(), Signal: x.Row(0), Trials: trials}
	atoms := r.W.T().Clone()
	dictionary, err := omp.NewDictionary(ctx, atoms)
	if err != nil {
		return nil, err
	}
	r.Steps = []PursuitStep{measureStep(atoms, y.Row(0), make([]float64, p.Length), -1)}
	for k := 1; k <= p.Sparsity; k++ {
		codes, err := dictionary.Encode(ctx, y.RowRange(0, 1), omp.Options{K: k})
		if err != nil {
			return nil, err
		}
		support, _ := codes.Row(0)
		if len(support) < k { // nothing is left to explain
			break
		}
		// A greedy choice is never undone, so exactly one atom is new.
		added := slices.IndexFunc(support, func(j int32) bool {
			return !slices.ContainsFunc(r.Steps, func(s PursuitStep) bool { return s.Atom == int(j) })
		})
		r.Steps = append(r.Steps, measureStep(atoms, y.Row(0), codes.Dense().Row(0), int(support[added])))
	}
	codes, err := dictionary.Encode(ctx, y, omp.Options{K: p.Sparsity})
	if err != nil {
		return nil, err
	}
	for i := range trials {
		support, _ := codes.Row(i)
		if len(support) == p.Sparsity && !slices.ContainsFunc(support, func(j int32) bool { return x.At(i, int(j)) == 0 }) {
			r.Solved, r.Successes = r.Solved || i == 0, r.Successes+1
		}
	}
	return r, nil
}

// signals returns rows with entries of either sign, from 0.3 to 1 in size.
func (p Puzzle) signals(n int) *mat.Dense[float64] {
	x := mat.New[float64](n, p.Length)
	for i := range n {
		rng := rand.New(rand.NewPCG(p.Seed, uint64(i+1)))
		for _, j := range rng.Perm(p.Length)[:p.Sparsity] {
			x.Set(i, j, math.Copysign(0.3+0.7*rng.Float64(), rng.NormFloat64()))
		}
	}
	return x
}

func measureStep(atoms *mat.Dense[float64], y, estimate []float64, atom int) PursuitStep {
	residual := slices.Clone(y)
	for j, v := range estimate {
		mat.Axpy(residual, -v, atoms.Row(j))
	}
	step := PursuitStep{Atom: atom, Estimate: estimate, Correlations: make([]float64, len(estimate))}
	left := mat.Norm(residual)
	if left <= 1e-9*mat.Norm(y) { // rounding error has no direction worth showing
		return step
	}
	step.Residual = left / mat.Norm(y)
	for j := range estimate {
		if norm := mat.Norm(atoms.Row(j)); norm > 0 {
			step.Correlations[j] = math.Abs(mat.Dot(atoms.Row(j), residual)) / (norm * left)
		}
	}
	return step
}
