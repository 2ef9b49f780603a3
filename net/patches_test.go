package net

import (
	"bytes"
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

// gratings returns noisy images of stripes, whose direction is their class. The
// phase is random, so no linear rule on the pixels tells the classes apart.
func gratings(samples int, noise float64) *data.Set {
	shape, rng := data.Shape{Height: 8, Width: 10, Channels: 1}, seeded(uint64(samples))
	x, labels := gaussian(rng, samples, shape.Size(), noise), make([]string, samples)
	for i := range labels {
		class, phase := i%3, 2*math.Pi*rng.Float64()
		labels[i] = []string{"upright", "level", "slanted"}[class]
		for j := range x.Row(i) {
			along := []int{j % shape.Width, j / shape.Width, j%shape.Width + j/shape.Width}[class]
			x.Row(i)[j] += float32(math.Sin(1.5*float64(along) + phase))
		}
	}
	return must(must(data.New(x, labels)).WithShape(shape))
}

func TestPatchModelsLearnAndSurviveAFile(t *testing.T) {
	train, test := gratings(300, 0.5), gratings(150, 0.5)
	for name, config := range map[string]Config{
		"ridge":           {Patches: 8},
		"wide ridge":      {Patches: 40},
		"augmented ridge": {Patches: 8, Flips: true, Shifts: true},
		"cascade":         {Patches: 8, Layers: []int{32}, Passes: 10, Shifts: true},
	} {
		config.Validation = test
		model := must(Train(background, train, config))
		e := must(must(Read(bytes.NewReader(fileBytes(model)))).Evaluate(background, test))
		if e.Error > 3 || !reflect.DeepEqual(e, must(model.Evaluate(background, test))) {
			t.Errorf("%s: the loaded model scores %+v", name, e)
		}
		if recorded := *model.History[len(model.History)-1].Validation; recorded != e.Error {
			t.Errorf("%s: the history has a validation error of %v, want %v", name, recorded, e.Error)
		}
	}
}

// The final fit must have seen the held-back images too, whichever way it is solved.
func TestPatchClassifierIsTheRidgeFitOfAllImages(t *testing.T) {
	for _, samples := range []int{30, 700} {
		set := gratings(samples, 2)
		model := must(Train(background, set, Config{Patches: 4, Lambda: 0.05}))
		h := must(model.Activations(set.Matrix(0, samples)))
		y := mat.New[float32](samples, 3)
		for i := range samples {
			y.Set(i, set.Label(i), 1)
		}
		w, bias, err := solve.RidgeIntercept(background, h[0], y, 0.05*float64(samples))
		want := mat.Product(h[0], must(w, err))
		want.EachRow(func(_ int, row []float32) { mat.Axpy(row, 1, bias) })
		mat.Scale(want.Values(), mat.Norm(h[1].Values())/mat.Norm(want.Values()))
		near(t, "scores", h[1], want, 1e-3)
	}
}

func TestChosenLambdaIsGoodAndCalibrated(t *testing.T) {
	train, test := gratings(800, 2), gratings(600, 2)
	model := must(Train(background, train, Config{Patches: 16}))
	e := must(model.Evaluate(background, test))
	for _, lambda := range []float64{1e-4, 1e3} {
		if other := must(must(Train(background, train, Config{Patches: 16, Lambda: lambda})).Evaluate(background, test)); other.Loss <= e.Loss {
			t.Errorf("λ = %v has a loss of %.3f, and the chosen %v has %.3f", lambda, other.Loss, model.Config.Lambda, e.Loss)
		}
	}
	p, doubt := must(model.Predict(test.Matrix(0, test.Len()))), 0.0
	for i := range p.Rows() {
		doubt += 100 * float64(1-slices.Max(p.Row(i))) / float64(p.Rows())
	}
	if e.Error < 10 || math.Abs(doubt-e.Error) > 6 {
		t.Errorf("the model expects %.1f%% errors, and makes %.1f%%", doubt, e.Error)
	}
}

func TestCalibrateRecoversKnownOdds(t *testing.T) {
	scores, labels := mat.New[float32](4000, 2), make([]int, 4000)
	for i := range labels {
		scores.Set(i, 0, 0.5)
		labels[i] = i % 4 / 3 // three to one
	}
	if a, _ := calibrate(background, scores, labels); math.Abs(float64(a)-2*math.Log(3)) > 0.01 {
		t.Errorf("got %v, want 2·ln 3", a)
	}
}

func TestPatchModelFromOneImageOfEachClass(t *testing.T) {
	set := gratings(3, 0.1)
	if e := must(must(Train(background, set, Config{Patches: 4})).Evaluate(background, set)); e.Errors > 0 {
		t.Errorf("%d errors on the training images", e.Errors)
	}
}

func TestShiftMovesWholePixelsEveryWay(t *testing.T) {
	shape, rng, centres := data.Shape{Height: 3, Width: 3, Channels: 2}, seeded(1), map[float32]bool{}
	for range 100 {
		image := []float32{1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8, 9, -9}
		shift(image, shape, rng)
		if centres[image[8]] = true; image[9] != -image[8] || image[8] == 9 && image[0] != 5 {
			t.Fatalf("shifted to %v", image)
		}
	}
	if len(centres) != 9 {
		t.Errorf("only %v reached the centre", centres)
	}
}

func TestPatchModelIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	set, config := gratings(200, 1), Config{Patches: 8, Flips: true, Shifts: true}
	want := fileBytes(must(Train(background, set, config)))
	runtime.GOMAXPROCS(3)
	if !bytes.Equal(fileBytes(must(Train(background, set, config))), want) {
		t.Error("one core and three differ")
	}
}

func TestPatchTrainingStopsInEveryPhase(t *testing.T) {
	for _, phase := range []string{PhaseDictionary, PhasePatches, PhaseClassifier} {
		ctx, cancel := context.WithCancel(background)
		_, err := Train(ctx, gratings(60, 1), Config{Patches: 4, Progress: func(p Progress) {
			if p.Phase == phase {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", phase, err)
		}
	}
}

func TestPatchTrainingRefuses(t *testing.T) {
	images := gratings(60, 1)
	for want, c := range map[string]struct {
		set    *data.Set
		config Config
	}{
		"-shape":           {blobSet(20, 16, 2), Config{Patches: 4}},
		"ridge classifier": {images, Config{Patches: 4, Passes: 3}},
		"do not fit":       {images, Config{Patches: 4, PatchSize: 11}},
		"memory":           {images, Config{Patches: 4, MaxMemory: 1000}},
	} {
		if _, err := Train(background, c.set, c.config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
