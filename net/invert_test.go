package net

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// untrained returns a model of the given layers that does not scale its input.
func untrained(schema data.Schema, layers ...*Layer) *Model {
	n := schema.Features
	classifier := &Layer{W: Full{gaussian(seeded(9), len(schema.Classes), layers[len(layers)-1].Width(), 0.1)}}
	return &Model{Schema: schema, Scaling: Scaling{make([]float32, n), slices.Repeat([]float32{1}, n)}, Layers: layers, Classifier: classifier}
}

func roundTrip(m *Model, layer int, prior *data.Set, x *Matrix) *Matrix {
	return must(must(m.Inverter(background, layer, prior)).Invert(background, must(m.Activations(x))[layer]))
}

// With more kept entries than inputs, the activation fixes the input.
func TestInversionRecoversWhatAWideLayerDetermines(t *testing.T) {
	const n, m = 10, 64
	prior, w := blobSet(40, n, 3), Full{gaussian(seeded(2), m, n, 0.3)}
	x, _ := blobs(30, n, 3)
	for name, l := range map[string]*Layer{
		"bias":                  {W: w, Bias: gaussian(seeded(3), 1, m, 0.3).Values(), K: 24},
		"no threshold":          {W: w},
		"D is not orthonormal":  {W: w, D: Full{gaussian(seeded(4), m, m, 0.2)}, K: 24},
		"sparse W, and the DCT": {W: must(sparse.Regular[float32](seeded(5), m, n, 0.3)), D: sparse.NewDCT[float32](m), K: 24},
	} {
		near(t, name, roundTrip(untrained(prior.Schema(), l), 1, prior, x), x, 0.03)
	}
}

// A narrow layer cannot hold the noise around each centre, which is 0.45 of the norm.
func TestInversionOfAWideTableFindsTheCentres(t *testing.T) {
	prior := blobSet(600, 60, 3)
	x, _ := blobs(30, 60, 3)
	m := untrained(prior.Schema(), &Layer{W: Full{gaussian(seeded(2), 24, 60, 0.3)}, K: 12})
	near(t, "wide table", roundTrip(m, 1, prior, x), x, 0.5)
}

// dots returns dark 8×8 images, each with four pixels lit.
func dots(samples int) *data.Set {
	rng, x, labels := seeded(uint64(samples)), mat.New[float32](samples, 64), make([]int, samples)
	for i := range samples {
		for _, j := range rng.Perm(64)[:4] {
			x.Set(i, j, 0.5+rng.Float32()/2)
		}
		labels[i] = i % 2
	}
	return must(must(data.New(x, labels)).WithShape(data.Shape{Height: 8, Width: 8, Channels: 1}))
}

// About 30 kept entries cannot fix 64 pixels: only their sparsity can. A linear
// solve would miss about half of their energy, which is an error of 0.7.
func TestInversionRecoversASparseImageFromFewerMeasurements(t *testing.T) {
	prior, x := dots(2000), dots(20).Matrix(0, 20)
	m := untrained(prior.Schema(), &Layer{W: Full{gaussian(seeded(2), 60, 64, 0.2)}, K: 30})
	near(t, "dots", roundTrip(m, 1, prior, x), x, 0.35)
}

func TestInversionOfDeepLayersAndClasses(t *testing.T) {
	prior := blobSet(300, 12, 4)
	x, _ := blobs(40, 12, 4)
	for recipe, passes := range map[string]int{RecipeIterated: 20, RecipePaper: 1} {
		m := must(Train(background, prior, Config{Recipe: recipe, Layers: []int{64, 48}, Passes: passes}))
		near(t, recipe+", layer 1", roundTrip(m, 1, prior, x), x, 0.1)
		near(t, recipe+", layer 2", roundTrip(m, 2, prior, x), x, 0.35)
		ideas := must(m.InvertClasses(background, []int{0, 1, 2, 3}, prior))
		near(t, recipe+", class centres", ideas, gaussian(seeded(1), 4, 12, 1), 0.35)
	}
}

func TestInversionIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	prior := dots(50)
	m := untrained(prior.Schema(), &Layer{W: Full{gaussian(seeded(2), 80, 64, 0.2)}, K: 40}, &Layer{W: Full{gaussian(seeded(3), 40, 80, 0.2)}, K: 20})
	one := roundTrip(m, 2, prior, prior.Matrix(0, 50))
	runtime.GOMAXPROCS(3)
	near(t, "three cores", roundTrip(m, 2, prior, prior.Matrix(0, 50)), one, 0)
}

func TestALayerThatNeverFiresGivesTheMean(t *testing.T) {
	prior := blobSet(20, 5, 2)
	dead := func(m, n int) *Layer { return &Layer{W: Full{mat.New[float32](m, n)}, K: 2} }
	mean := must(FitScaling(background, prior, ScaleColumns)).Mean
	for layer := 1; layer <= 2; layer++ {
		got := roundTrip(untrained(prior.Schema(), dead(6, 5), dead(4, 6)), layer, prior, prior.Matrix(0, 1))
		near(t, "mean", got, mat.FromSlice(1, 5, mean), 0.02)
	}
}

func TestInversionErrors(t *testing.T) {
	prior := dots(60)
	m := untrained(prior.Schema(), &Layer{W: Full{gaussian(seeded(2), 8, 64, 0.2)}, K: 4})
	pooled := must(Train(background, prior, Config{Patches: 4, PatchSize: 3, PatchGrid: 2}))
	wide := untrained(prior.Schema(), &Layer{W: Full{mat.New[float32](maxUnknowns+1, 64)}})
	for _, refused := range []*Model{pooled, wide} {
		if _, err := refused.Inverter(background, 1, prior); !errors.Is(err, ErrNotInvertible) {
			t.Errorf("got %v, want ErrNotInvertible", err)
		}
	}
	cancelled, cancel := context.WithCancel(background)
	cancel()
	v, notANumber := must(m.Inverter(background, 1, prior)), mat.New[float32](1, 8)
	notANumber.Set(0, 3, float32(math.NaN()))
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"layer 0":              failure(m.Inverter(background, 0, prior)),
		"layer 3":              failure(m.Inverter(background, 3, prior)),
		"an empty prior":       failure(m.Inverter(background, 1, prior.Sample(0, 0))),
		"a narrow prior":       failure(m.Inverter(background, 1, blobSet(10, 3, 2))),
		"a cancelled prior":    failure(m.Inverter(cancelled, 1, prior)),
		"a cancelled recovery": failure(v.Invert(cancelled, mat.New[float32](1, 8))),
		"a wrong width":        failure(v.Invert(background, mat.New[float32](1, 9))),
		"NaN":                  failure(v.Invert(background, notANumber)),
		"class 2":              failure(m.InvertClasses(background, []int{2}, prior)),
		"too many k":           failure(m.Trace(make([]float32, 64), []int{1, 1})),
		"k above the width":    failure(m.Trace(make([]float32, 64), []int{9})),
		"a narrow sample":      failure(m.Trace(make([]float32, 63), []int{1})),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestRelativeErrorScalesATable(t *testing.T) {
	m := &Model{Scaling: Scaling{Mean: []float32{0, 1000}, Scale: []float32{1, 0.01}}}
	x, rebuilt := mat.FromSlice(1, 2, []float32{3, 1400}), mat.FromSlice(1, 2, []float32{3, 1500})
	if got := m.RelativeError(x, rebuilt); math.Abs(got-0.2) > 1e-6 { // (0, 1) against (3, 4)
		t.Errorf("got %v, want 0.2", got)
	}
}

func TestTraceOfAWorkedExample(t *testing.T) {
	layer := &Layer{
		W:    Full{mat.FromSlice(3, 2, []float32{1, 0, 0, 1, 1, 1})},
		D:    Full{mat.FromSlice(3, 3, []float32{0, 0, 1, 0, -1, 0, 1, 0, 0})},
		Bias: []float32{0, 0, 1}, K: 2,
	}
	m, x := untrained(data.Schema{Features: 2, Classes: []string{"a", "b"}}, layer), []float32{1, 2}
	got := must(m.Trace(x, []int{1})).Layers[0]
	if !slices.Equal(slices.Concat(got.Projection, got.Code, got.Activation), []float32{1, 2, 3, 3, -2, 2, 3, 0, 0}) {
		t.Errorf("got %v", got)
	}
	near(t, "with the model's own k", mat.FromSlice(1, 2, must(m.Trace(x, []int{2})).Probabilities), must(m.Predict(mat.FromSlice(1, 2, x))), 1e-6)
}
