package analysis

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

func full(rows, cols int, entries ...float32) net.Full {
	return net.Full{Matrix: mat.FromSlice(rows, cols, entries)}
}

// folding returns a model whose hidden units are max(x, 0), max(−x, 0) and 0,
// and which answers "far" if |x| > 1.
func folding() *net.Model {
	return &net.Model{
		Schema:     data.Schema{Features: 1, Classes: []string{"near", "far"}},
		Scaling:    net.Scaling{Mean: []float32{0}, Scale: []float32{1}},
		Layers:     []*net.Layer{{W: full(3, 1, 1, -1, 0), K: 2}},
		Classifier: &net.Layer{W: full(2, 3, 0, 0, 0, 1, 1, 0), Bias: []float32{0, -1}},
	}
}

func line(t *testing.T, x []float32, labels ...string) *data.Set {
	t.Helper()
	set, err := data.New(mat.FromSlice(len(x), 1, x), labels)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// noLineParts returns two classes that |x| tells apart, and x does not.
func noLineParts(t *testing.T, copies int) *data.Set {
	return line(t, slices.Repeat([]float32{-2, -0.25, 0.25, 2}, copies), slices.Repeat([]string{"far", "near", "near", "far"}, copies)...)
}

func TestProbeSeesWhatALayerAdds(t *testing.T) {
	got, err := Probe(t.Context(), folding(), noLineParts(t, 5), noLineParts(t, 2))
	want := []LayerProbe{{Width: 1, Active: 1, Accuracy: 50}, {Width: 3, Active: 1, Silent: 1, Accuracy: 100}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestAtomsAreRowsOfTheProductOfLayers(t *testing.T) {
	m := folding()
	m.Layers = append(m.Layers, &net.Layer{W: full(3, 3, 5, 0, 0, 0, 7, 0, 0, 0, 0), D: full(3, 3, 0, 0, 1, 1, 0, 0, 0, 1, 0), K: 1})
	atoms, err := Atoms(m, line(t, []float32{1, -3}, "near", "far"), 2)
	if err != nil {
		t.Fatal(err)
	}
	for l, want := range [][]float32{{-1, 1}, {-7, 5}} {
		if got, _ := atoms[l].Raw(); !slices.Equal(got, want) {
			t.Errorf("layer %d: got %v, want %v", l+1, got, want)
		}
	}
}

func TestMistakesComeSurestFirst(t *testing.T) {
	got, err := Mistakes(t.Context(), folding(), line(t, []float32{0, 1.5, 5, -4, 3}, "near", "near", "far", "new", "near"), 2)
	if err != nil || len(got) != 2 {
		t.Fatal(got, err)
	}
	if want := 1 / (1 + math.Exp(-3)); math.Abs(got[0].Confidence-want) > 1e-6 {
		t.Errorf("confidence %v, want %v", got[0].Confidence, want)
	}
	got[0].Confidence, got[1].Confidence = 0, 0
	if want := []Mistake{{3, "new", "far", 0}, {4, "near", "far", 0}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRobustnessAgreesWithTheory(t *testing.T) {
	deviation := math.Sqrt((4 + 0.25*0.25) / 2)
	near := func(x float64) float64 { // P(|x + noise| < 1)
		return (math.Erf((1-x)/deviation/math.Sqrt2) + math.Erf((1+x)/deviation/math.Sqrt2)) / 2
	}
	for name, c := range map[string]struct {
		noise       Noise
		level, want float64
	}{
		"Gaussian": {Gaussian, 1, 50 * (near(0.25) + 1 - near(2))},
		"masking":  {Masking, 0.4, 80}, // a masked sample is near, and half of them should be
	} {
		got, err := Robustness(t.Context(), folding(), noLineParts(t, 2500), c.noise, []float64{0, c.level})
		if err != nil || got[0] != 100 || math.Abs(got[1]-c.want) > 1.5 {
			t.Errorf("%s: got %v, %v; want 100 and %.1f", name, got, err, c.want)
		}
	}
}

func TestGaussianSparesAConstantColumn(t *testing.T) {
	x := []float32{7}
	if Gaussian(x, 1, net.Scaling{Mean: []float32{7}, Scale: []float32{0}}, rand.New(rand.NewPCG(1, 1))); x[0] != 7 {
		t.Errorf("got %v", x)
	}
}

func TestReverseShowsOnlyKnownClasses(t *testing.T) {
	r, err := Reverse(t.Context(), folding(), noLineParts(t, 2), line(t, []float32{-1.5, 9, 0.5}, "far", "new", "near"), 10)
	if err != nil {
		t.Fatal(err)
	}
	got, _ := r.Layers[0].Samples.Raw()
	if len(got) != 2 || math.Abs(float64(got[0]-0.5))+math.Abs(float64(got[1]+1.5)) > 0.05 || r.Measured != 3 || r.Layers[0].Error > 5 {
		t.Errorf("got %v, with %.1f%% error on %d", got, r.Layers[0].Error, r.Measured)
	}
}

func TestPursuitStepByStep(t *testing.T) {
	easy := Puzzle{Length: 64, Sparsity: 4, Measurements: 48, Density: 0.5, Seed: 1}
	p, err := easy.Pursue(t.Context())
	if err != nil || !p.Solved || len(p.Steps) != 5 || p.Successes < 90 {
		t.Fatalf("got %+v, %v", p, err)
	}
	for k, step := range p.Steps[1:] {
		before := p.Steps[k]
		if before.Correlations[step.Atom] != slices.Max(before.Correlations) || step.Residual >= before.Residual || step.Correlations[step.Atom] > 1e-9 {
			t.Errorf("step %d does not take the best atom and project it out", k+1)
		}
	}
	if !slices.EqualFunc(p.Steps[4].Estimate, p.Signal, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Error("the last estimate is not the signal")
	}
	for _, hard := range []Puzzle{{64, 4, 3, 1, 1}, {64, 4, 48, 1e-9, 1}} {
		q, err := hard.Pursue(t.Context())
		if err != nil || q.Solved || q.Successes > 0 || !reflect.DeepEqual(q.Signal, p.Signal) {
			t.Errorf("%+v: got %+v, %v", hard, q, err)
		}
	}
	for _, bad := range []Puzzle{{64, 0, 8, 1, 1}, {64, 65, 8, 1, 1}, {64, 4, 65, 1, 1}, {64, 4, 8, 0, 1}, {1 << 20, 4, 8, 1, 1}} {
		if _, err := bad.Pursue(t.Context()); err == nil {
			t.Errorf("%+v: no error", bad)
		}
	}
}
