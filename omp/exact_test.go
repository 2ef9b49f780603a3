package omp

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
)

func bothTypes(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

func TestSmallCases(t *testing.T) { bothTypes(t, smallCases[float32], smallCases[float64]) }

func smallCases[T mat.Float](t *testing.T) {
	identity := [][]T{{1, 0}, {0, 1}}
	for _, c := range []struct {
		name         string
		atoms        [][]T
		o            Options
		signal, want []T
	}{
		{"norms do not choose", [][]T{{2, 0}, {0, 1}}, Options{K: 1}, []T{2, 3}, []T{0, 3}},
		{"norms scale the code", [][]T{{2, 0}, {0, 1}}, Options{K: 2}, []T{2, 3}, []T{1, 3}},
		{"atom orthogonal to the signal", [][]T{{1, 0}, {0.6, 0.8}}, Options{K: 2}, []T{0, 1}, []T{-0.75, 1.25}},
		{"zero signal", identity, Options{K: 2}, []T{0, 0}, []T{0, 0}},
		{"zero atom", [][]T{{0, 0}, {0, 1}}, Options{K: 2}, []T{2, 3}, []T{0, 3}},
		{"only zero atoms", [][]T{{0, 0}}, Options{K: 1}, []T{2, 3}, []T{0}},
		{"equal atoms", [][]T{{1, 3}, {1, 3}}, Options{K: 2}, []T{5, 5}, []T{2, 0}},
		{"K above the rank", [][]T{{1, 0, 0}, {0, 1, 0}, {1, 1, 0}}, Options{K: math.MaxInt}, []T{3, -1, 7}, []T{3, -1, 0}},
		{"tolerance bounds the norm", identity, Options{Tolerance: 0.3}, []T{3, 0.5}, []T{3, 0.5}},
		{"tolerance met exactly", identity, Options{Tolerance: 0.5}, []T{3, 0.5}, []T{3, 0}},
		{"tolerance met at once", identity, Options{Tolerance: 4}, []T{3, 0.5}, []T{0, 0}},
		{"K before tolerance", identity, Options{K: 1, Tolerance: 0.3}, []T{3, 0.5}, []T{3, 0}},
		{"tolerance lost in the square", identity, Options{Tolerance: 1e-5}, []T{1, 1e-4}, []T{1, 1e-4}},
	} {
		got := encode(t, dictionary(t, fromRows(c.atoms...)), fromRows(c.signal), c.o)
		zeros := func(v T) bool { return v == 0 }
		if !(distance(got.Dense(), fromRows(c.want)) < 1e-6) || got.NNZ() != len(slices.DeleteFunc(slices.Clone(c.want), zeros)) {
			t.Errorf("%s: got %v, want %v", c.name, got.Dense().Row(0), c.want)
		}
	}
}

func TestScikitLearn(t *testing.T) {
	var golden struct {
		Cases []struct {
			Name                   string
			K                      int
			Tolerance              float64
			Atoms, Signals, Values [][]float64
			Supports               [][]int32
		}
	}
	text, err := os.ReadFile("testdata/golden.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &golden); err != nil || len(golden.Cases) == 0 {
		t.Fatal("no cases:", err)
	}
	for _, c := range golden.Cases {
		codes := encode(t, dictionary(t, fromRows(c.Atoms...)), fromRows(c.Signals...), Options{K: c.K, Tolerance: c.Tolerance})
		for i := range c.Signals {
			if support, values := codes.Row(i); !slices.Equal(support, c.Supports[i]) {
				t.Errorf("%s, signal %d: support %v, want %v", c.Name, i, support, c.Supports[i])
			} else if off := distance(fromRows(values), fromRows(c.Values[i])); !(off < 1e-9) {
				t.Errorf("%s, signal %d: weights are off by %g", c.Name, i, off)
			}
		}
	}
}

// hardProblem returns coherent atoms with a decaying spectrum, like a trained
// layer's, and signals that are far from sparse.
func hardProblem(n, length, count int) (atoms, signals *mat.Dense[float64]) {
	rng := seeded(2)
	atoms, signals = gaussian[float64](rng, n, length), gaussian[float64](rng, count, length)
	for j := range n {
		for i, v := range atoms.Row(j) {
			atoms.Set(j, i, v/math.Sqrt(float64(1+i))+0.1)
		}
	}
	mat.MulAdd(signals, 0.5, planted[float64](rng, count, n, n/2), atoms)
	return atoms, signals
}

// The large shape goes round the pool's ring, and drops a ragged panel.
func TestAgainstPlain(t *testing.T) {
	defer kernel.Use(kernel.Name())
	for _, s := range []struct{ n, length, k, signals int }{{37, 20, 12, 50}, {903, 320, 290, 2}} {
		if testing.Short() && s.k > 200 {
			continue // TestFullSupport still uses the pool
		}
		atoms, signals := hardProblem(s.n, s.length, s.signals)
		traces := make([]trace, s.signals)
		for i := range traces {
			traces[i] = plainOMP(atoms, signals.Row(i), s.k)
		}
		for _, name := range kernel.Names() {
			if err := kernel.Use(name); err != nil {
				t.Fatal(err)
			}
			t.Run(fmt.Sprint(name, "/", s.n), func(t *testing.T) {
				follows(t, as[float32](atoms), as[float32](signals), traces)
				follows(t, atoms, signals, traces)
			})
		}
	}
}

// follows allows a different atom only where the oracle's winner leads by rounding error.
func follows[T mat.Float](t *testing.T, atoms, signals *mat.Dense[T], traces []trace) {
	d, k, epsilon := dictionary(t, atoms), len(traces[0].order), float64(mat.Epsilon[T]())
	p := newPursuit(d, k)
	if k > 200 && p.pool.from > 200 {
		t.Fatal("the large shape does not use the pool")
	}
	got := residuals(atoms, signals, encode(t, d, signals, Options{K: k}))
	for i, want := range traces {
		c := make([]T, atoms.Rows())
		mat.MulVec(c, d.atoms, signals.Row(i))
		if err := p.choose(t.Context(), signals.Row(i), c, 0); err != nil || len(p.chosen) != k {
			t.Fatalf("%T: %d atoms, error %v", c, len(p.chosen), err)
		}
		step := 0
		for step < k && p.chosen[step] == want.order[step] {
			step++
		}
		if step < k && want.leads[step] > 8*epsilon {
			t.Errorf("%T, signal %d: step %d chose %d, but %d leads by %g", c, i, step, p.chosen[step], want.order[step], want.leads[step])
		}
		if step == k && !(math.Abs(got[i]-want.residuals[k-1]) < 100*epsilon*float64(mat.Norm(signals.Row(i)))) {
			t.Errorf("%T, signal %d: residual %g, want %g", c, i, got[i], want.residuals[k-1])
		}
	}
}

// Where float32 cannot resolve K atoms, OMP must stop short, not diverge.
func TestIllConditioned(t *testing.T) {
	if testing.Short() {
		t.Skip("large")
	}
	const n, length = 600, 300
	rng := seeded(8)
	atoms := gaussian[float64](rng, n, length)
	atoms.EachRow(func(_ int, atom []float64) {
		for i := range atom {
			atom[i] *= math.Pow(float64(1+i), -1.6)
		}
	})
	atoms = mat.Product(atoms, gaussian[float64](rng, length, length))
	signals := gaussian[float64](rng, 4, length)
	mat.MulAdd(signals, 0.1, planted[float64](rng, 4, n, n/2), atoms)
	single, input := as[float32](atoms), as[float32](signals)
	for i, got := range residuals(single, input, encode(t, dictionary(t, single), input, Options{K: length})) {
		if want := plainOMP(atoms, signals.Row(i), 60).residuals[59]; !(got < want) {
			t.Errorf("signal %d: residual %g, although 60 atoms leave %g", i, got, want)
		}
	}
}

func TestOrderIsObservable(t *testing.T) {
	atoms, signals := hardProblem(40, 16, 1)
	order := plainOMP(atoms, signals.Row(0), 16).order
	d := dictionary(t, atoms)
	for k := 1; k <= len(order); k++ {
		if got, _ := encode(t, d, signals, Options{K: k}).Row(0); !slices.Equal(got, slices.Sorted(slices.Values(order[:k]))) {
			t.Errorf("K = %d: support %v, want the atoms %v", k, got, order[:k])
		}
	}
}

func TestTolerance(t *testing.T) { bothTypes(t, tolerance[float32], tolerance[float64]) }

func tolerance[T mat.Float](t *testing.T) {
	rng := seeded(3)
	atoms, signal := gaussian[float64](rng, 300, 60), gaussian[float64](rng, 1, 60)
	norms := plainOMP(atoms, signal.Row(0), 58).residuals
	d := dictionary(t, as[T](atoms))
	for k := 1; k < len(norms); k++ { // down to a thousandth of the signal
		o := Options{Tolerance: (norms[k-1] + norms[k]) / 2}
		if got := encode(t, d, as[T](signal), o).NNZ(); got != k+1 {
			t.Errorf("tolerance %g: %d atoms, want %d", o.Tolerance, got, k+1)
		}
	}
}

func TestStopsAtRank(t *testing.T) { bothTypes(t, stopsAtRank[float32], stopsAtRank[float64]) }

func stopsAtRank[T mat.Float](t *testing.T) {
	for _, s := range []struct{ n, length, rank int }{{30, 25, 7}, {21, 60, 20}, {900, 200, 120}} {
		rng := seeded(4)
		atoms := mat.Product(gaussian[float64](rng, s.n, s.rank), gaussian[float64](rng, s.rank, s.length))
		signals := gaussian[float64](rng, 4, s.length)
		codes := encode(t, dictionary(t, as[T](atoms)), as[T](signals), Options{K: s.n})
		for i, got := range residuals(as[T](atoms), as[T](signals), codes) {
			want := plainOMP(atoms, signals.Row(i), s.rank).residuals
			if support, _ := codes.Row(i); len(support) > s.rank || !(got < 1.001*want[s.rank-1]) {
				t.Errorf("%v: %d atoms leave %g, want %g", s, len(support), got, want[s.rank-1])
			}
		}
	}
}
