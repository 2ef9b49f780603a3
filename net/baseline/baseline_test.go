package baseline

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func random(seed uint64, rows, cols int, deviation float64) *net.Matrix {
	rng, values := rand.New(rand.NewPCG(seed, 1)), make([]float32, rows*cols)
	for i := range values {
		values[i] = float32(deviation * rng.NormFloat64())
	}
	return mat.FromSlice(rows, cols, values)
}

// network returns random layers of the given widths, the input's first.
func network(widths ...int) (layers []*net.Layer) {
	for l, m := range widths[1:] {
		w := random(uint64(10+l), m, widths[l], math.Sqrt(2/float64(widths[l])))
		layers = append(layers, &net.Layer{W: net.Full{Matrix: w}, Bias: random(uint64(20+l), 1, m, 0.1).Row(0), K: m})
	}
	layers[len(layers)-1].K = 0
	return layers
}

// forward returns what a rule gets, for the loss −Σ pull·scores.
func forward(layers []*net.Layer, x, pull *net.Matrix) []*net.Matrix {
	h := []*net.Matrix{x}
	for l, layer := range layers[:len(layers)-1] {
		h = append(h, must(layer.Forward(h[l])))
	}
	return append(h, pull)
}

// plainOutput runs one sample through some layers, in float64.
func plainOutput(layers []*net.Layer, sample []float32) (x []float64) {
	for _, v := range sample {
		x = append(x, float64(v))
	}
	for _, layer := range layers {
		y := make([]float64, layer.Width())
		for i := range y {
			y[i] = float64(layer.Bias[i])
			for j, w := range layer.Dense().Row(i) {
				y[i] += float64(w) * x[j]
			}
			if layer.K > 0 {
				y[i] = max(y[i], 0)
			}
		}
		x = y
	}
	return x
}

// checkSlopes compares a layer's slopes with central differences of Σ pull·output,
// where the output is that of the layers from it up, given their input h.
func checkSlopes(t *testing.T, layers []*net.Layer, h, delta, pull *net.Matrix) {
	t.Helper()
	gain := func() (sum float64) {
		for s := range h.Rows() {
			for i, y := range plainOutput(layers, h.Row(s)) {
				sum += float64(pull.At(s, i)) * y
			}
		}
		return sum
	}
	m, n := layers[0].Dims()
	got := mat.New[float32](m, n+1)
	slopes(got, h, delta)
	for i := range m {
		for j := range n + 1 {
			weight := &layers[0].Bias[i]
			if j < n {
				weight = &layers[0].Dense().Row(i)[j]
			}
			old, up, down := *weight, *weight+1e-5, *weight-1e-5
			*weight = up
			above := gain()
			*weight = down
			want := (above - gain()) / float64(up-down)
			*weight = old
			if math.Abs(float64(got.At(i, j))-want) > 1e-4*(1+math.Abs(want)) {
				t.Fatalf("slope %d,%d of a %d×%d layer is %v, want %v", i, j, m, n, got.At(i, j), want)
			}
		}
	}
}

func TestBackpropagationGivesTheGradient(t *testing.T) {
	layers, pull := network(5, 8, 7, 6, 3), random(2, 9, 3, 1)
	h := forward(layers, random(1, 9, 5, 1), pull)
	for l, delta := range must(backpropagate(layers, h)) {
		checkSlopes(t, layers[l:], h[l], delta, pull)
	}
}

func TestDTPDescendsEachLocalLoss(t *testing.T) {
	layers, v := network(5, 8, 7, 3), newInverses(1)
	h := forward(layers, random(1, 9, 5, 1), random(2, 9, 3, 1))
	deltas := must(v.propagate(layers, h))
	checkSlopes(t, layers[1:], h[1], deltas[1], h[3])

	// The slope of ½|t − f(h)|² is that of (t − h′)·f(h), and t − h′ = g(t) − g(h′) of the layer above.
	g, target := v.of[layers[1]], h[2].Clone()
	target.EachRow(func(i int, row []float32) { mat.Axpy(row, 1, deltas[1].Row(i)) })
	pull, back := must(g.Forward(target)), must(g.Forward(h[2]))
	pull.EachRow(func(i int, row []float32) { mat.Axpy(row, -1, back.Row(i)) })
	if all, _ := pull.Raw(); mat.Norm(all) < 1e-3 {
		t.Fatal("the inverse carries no target")
	}
	checkSlopes(t, layers[:1], h[0], deltas[0], pull)
}

func TestAnInverseLearnsToUndoItsLayer(t *testing.T) {
	f, v, h := network(4, 40, 1)[0], newInverses(1), random(1, 50, 4, 1)
	for range 500 {
		must(v.improve(f, h))
	}
	gap, _ := must(v.of[f].Forward(must(f.Forward(h)))).Raw()
	all, _ := h.Raw()
	if mat.Axpy(gap, -1, all); mat.Norm(gap) > 0.15*mat.Norm(all) {
		t.Errorf("g(f(h)) is %v from h, whose norm is %v", mat.Norm(gap), mat.Norm(all))
	}
}

func TestAdamMovesByItsStepUnderASteadyGradient(t *testing.T) {
	layer := &net.Layer{W: net.Full{Matrix: mat.New[float32](1, 3)}, Bias: []float32{0}}
	optimiser := adam{}
	for range 10 {
		optimiser.step(layer, mat.FromSlice(1, 3, []float32{100, -0.5, 0}), mat.FromSlice(1, 1, []float32{3}), 0.1)
	}
	got := append(slices.Clone(layer.Dense().Row(0)), layer.Bias...)
	if !slices.EqualFunc(got, []float32{1, -1, 0, 1}, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }) {
		t.Errorf("weights and bias %v", got)
	}
}

// quadrants has two classes that no linear network tells apart.
func quadrants(seed uint64, samples int) *data.Set {
	x, labels := random(seed, samples, 2, 1), make([]int, samples)
	for i := range labels {
		if x.At(i, 0)*x.At(i, 1) > 0 {
			labels[i] = 1
		}
	}
	return must(data.New(x, labels))
}

func TestABaselineIsAModelLikeAnyOther(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	train, test := quadrants(1, 1000), quadrants(2, 400)
	for _, recipe := range []string{Backprop, DTP} {
		file := func(cores int, config net.Config) []byte {
			runtime.GOMAXPROCS(cores)
			var file bytes.Buffer
			must(must(Train(t.Context(), train, config)).WriteTo(&file))
			return file.Bytes()
		}
		first := file(1, net.Config{Recipe: recipe, Layers: []int{32, 24, 16}})
		model := must(net.Read(bytes.NewReader(first)))
		if e := must(model.Evaluate(t.Context(), test)); e.Error > 6 || model.Config.Recipe != recipe || len(model.History) != model.Config.Passes {
			t.Errorf("error %v%% after %d passes with %+v", e.Error, len(model.History), model.Config)
		}
		if !bytes.Equal(file(3, model.Config), first) {
			t.Errorf("%s: the model's own settings, on more cores, give other bytes", recipe)
		}
	}
}

func TestSettingsOfCSTPAreRefused(t *testing.T) {
	for text, config := range map[string]net.Config{
		"density does not":    {Recipe: Backprop, Density: []float64{0.5}},
		"dictionary does not": {Recipe: DTP, Dictionary: net.DictionaryDCT},
		"checkpoint does not": {Recipe: DTP, Checkpoint: "file"},
		"width must be":       {Recipe: DTP, Layers: []int{0}},
		"backprop or dtp":     {Recipe: net.RecipePaper},
	} {
		if _, err := Train(t.Context(), quadrants(1, 20), config); !errors.Is(err, net.ErrSetting) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	if _, err := Train(t.Context(), quadrants(1, 200), net.Config{Recipe: Backprop, Layers: []int{8, 8}, Passes: 3, Eta: 1e6}); !errors.Is(err, net.ErrDiverged) {
		t.Errorf("a huge step gives %v", err)
	}
}
