package net

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

// variants covers each recipe with each kind of W, D and recovery.
func variants() map[string]Config {
	all := map[string]Config{
		"default":    {},
		"omp":        {Recovery: RecoveryOMP},
		"htp":        {Recovery: RecoveryHTP, Start: StartRandom, Update: UpdateProcrustes},
		"iht":        {Recovery: RecoveryIHT, Start: StartIdentity, Layers: []int{120, 72, 40}},
		"transpose":  {Recovery: RecoveryTranspose, Dictionary: DictionaryDCT},
		"sparse":     {Density: []float64{0.3}},
		"sparse dct": {Density: []float64{0.3, 1}, Dictionary: DictionaryDCT},
		"linear":     {NoThreshold: true, Dictionary: DictionaryNone, Layers: []int{20}},
	}
	both := map[string]Config{}
	for name, c := range all {
		if c.Passes, c.Rounds = 2, 2; c.Layers == nil {
			c.Layers = []int{48, 32}
		}
		c.Recipe = RecipePaper
		if name == "iht" { // see TestPassesThatSpoilTheNetworkAreAnError
			c.Passes = 1
		}
		both["paper/"+name] = c
		c.Recipe, c.Passes, c.Dropout = RecipeIterated, 5, 0.1
		both["iterated/"+name] = c
	}
	return both
}

func TestEveryVariantLearnsAndSurvivesItsFile(t *testing.T) {
	train, test := blobSet(650, 16, 4), blobSet(200, 16, 4)
	for name, config := range variants() {
		t.Run(name, func(t *testing.T) {
			var passes []Pass
			config.Validation, config.Progress = test, func(p Progress) {
				if p.Pass != nil {
					passes = append(passes, *p.Pass)
				}
			}
			model := must(Train(background, train, config))
			e := must(model.Evaluate(background, test))
			if e.Error > 3 || len(passes) != config.Passes || *passes[len(passes)-1].Validation > 3 {
				t.Fatalf("test error %v%% after passes %+v", e.Error, passes)
			}
			if first := passes[0].Layers[0]; first.Loss <= 0 || first.Loss >= 1 || len(config.Layers) > 1 && (first.Residual <= 0 || first.Residual >= 1) {
				t.Errorf("layer 1 reports %+v", first)
			}
			if d := model.Layers[0].D; d != nil && (config.Recipe == RecipeIterated || config.Update == UpdateProcrustes) {
				orthonormal(t, d)
			}
			loaded := must(Read(bytes.NewReader(fileBytes(model))))
			x := test.Matrix(0, 50)
			near(t, "probabilities", must(loaded.Predict(x)), must(model.Predict(x)), 0)
			if !bytes.Equal(fileBytes(loaded), fileBytes(model)) {
				t.Error("saving a loaded model gives other bytes")
			}
		})
	}
}

func TestModelBytesDependOnTheSeedAndNotOnTheCores(t *testing.T) {
	set := blobSet(700, 130, 3)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, config := range []Config{
		{Layers: []int{150, 70}, Passes: 1, Rounds: 1, Dropout: 0.1, Noise: 0.3},
		{Layers: []int{150, 70}, Passes: 1, Density: []float64{0.1}, Dictionary: DictionaryDCT},
		{Layers: []int{150, 40}, Rounds: 1, Recipe: RecipePaper},
	} {
		train := func(cores int) []byte {
			runtime.GOMAXPROCS(cores)
			return fileBytes(must(Train(background, set, config)))
		}
		want := train(1)
		if !bytes.Equal(train(3), want) || !bytes.Equal(train(8), want) {
			t.Errorf("%+v: the bytes depend on the number of cores", config)
		}
	}
	first := func(seed uint64) *Matrix {
		return must(Train(background, set, Config{Layers: []int{8}, Passes: 1, Seed: seed})).Layers[0].Dense()
	}
	if distance(first(1), first(2), nil) == 0 {
		t.Error("the seed changes nothing")
	}
}

func TestAResumedRunEndsWithTheSameBytes(t *testing.T) {
	set := blobSet(1300, 10, 3)
	for _, name := range []string{"iterated/default", "iterated/sparse", "paper/iht"} {
		config, events := variants()[name], 0
		config.Passes, config.Batch, config.Progress = 2, 300, func(Progress) { events++ }
		want := fileBytes(must(Train(background, set, config)))

		// Interrupt again and again, each time a little later in the run.
		config.Checkpoint = filepath.Join(t.TempDir(), "checkpoint")
		for total, after, resumed := events, 1, 0; ; after += 1 + total/150 {
			ctx, cancel := context.WithCancel(background)
			events, config.Progress = 0, func(Progress) {
				if events++; events == after {
					cancel()
				}
			}
			model, err := Train(ctx, set, config)
			cancel()
			if err == nil {
				if resumed < 3 || !bytes.Equal(fileBytes(model), want) {
					t.Errorf("%s: other bytes, after resuming %d times", name, resumed)
				}
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			if _, err := Load(config.Checkpoint); errors.Is(err, ErrNotModel) {
				config.Resume = true
				resumed++
			}
		}

		_, err := Train(background, blobSet(1301, 10, 3), config)
		wantError(t, err, "other data")
		config.Beta = 0.125
		_, err = Train(background, set, config)
		wantError(t, err, "beta")
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestImpossibleSettingsAndDataAreRefused(t *testing.T) {
	set := blobSet(60, 4, 2)
	for text, config := range map[string]Config{
		"recipe must be":       {Recipe: "magic"},
		"width must be":        {Layers: []int{10, 0}},
		"only 10 units":        {Layers: []int{10}, K: []int{11}},
		"3 densities":          {Layers: []int{10, 10}, Density: []float64{1, 1, 1}},
		"density must be":      {Density: []float64{0}},
		"not NaN":              {Beta: math.NaN()},
		"noise must be":        {Noise: -0.5},
		"no dropout, noise":    {Recipe: RecipePaper, Noise: 0.5},
		"need a patch layer":   {Flips: true},
		"GB of memory":         {Layers: []int{60000, 60000}, MaxMemory: 8e9},
		"validation samples":   {Validation: blobSet(10, 5, 2)},
		"training diverged":    {Layers: []int{8}, Eta: 1e6},
		"try a smaller beta":   {Layers: []int{8}, Recipe: RecipePaper, Eta: 1e6},
		"needs a checkpoint f": {Resume: true},
	} {
		_, err := Train(background, set, config)
		wantError(t, err, text)
	}
	_, err := Train(background, set.Subset([]int{0, 1}), Config{})
	wantError(t, err, "two classes")
	_, err = Train(background, must(data.New(mat.New[float32](2, 3), []int{0, 1})), Config{})
	wantError(t, err, "nothing to learn")
}

func TestDefaultsCopeWithAwkwardTables(t *testing.T) {
	awkward := func(samples int) *data.Set {
		x, labels := blobs(samples, 8, 50)
		for i := range labels {
			if labels[i] = min(labels[i], 2); labels[i] == 2 && i%2 == 0 { // two rare classes, and rows sorted by class
				clear(x.Row(i))
			}
			mat.MulElem(x.Row(i), x.Row(i), []float32{1e-20, 1e20, 1, 1, 1e3, 1e-3, 0, 1})
			mat.Axpy(x.Row(i), 1, []float32{0, 0, 1e4, 0, 0, 0, 7, 0})
		}
		return must(data.New(x, labels))
	}
	model := must(Train(background, awkward(1000), Config{Layers: []int{48, 24}}))
	for class, counts := range must(model.Evaluate(background, awkward(1500))).Confusion {
		if total := counts[0] + counts[1] + counts[2]; 10*counts[class] < 7*total {
			t.Errorf("class %d is predicted as %v", class, counts)
		}
	}
}

func TestARecoveryOfYourOwnIsUsed(t *testing.T) {
	broken := errors.New("broken")
	for _, recipe := range []string{RecipeIterated, RecipePaper} {
		_, err := Train(background, blobSet(60, 4, 2), Config{Recipe: recipe, Layers: []int{8, 8}, Method: func(context.Context, Linear) (Solver, error) {
			return func(context.Context, Problem) (*Matrix, error) { return nil, broken }, nil
		}})
		if !errors.Is(err, broken) {
			t.Errorf("%s: got %v", recipe, err)
		}
	}
}

func TestPredictionIsEquations1And2FromManyGoroutines(t *testing.T) {
	set := blobSet(700, 16, 4)
	model, x := must(Train(background, set, Config{Layers: []int{70, 20}, Passes: 2})), set.Matrix(0, 700)
	want := x.Clone()
	want.EachRow(func(_ int, row []float32) { model.Scaling.Apply(row) })
	for _, l := range model.all() {
		want = must(l.Forward(want))
	}
	near(t, "scores", must(model.Activations(x))[3], want, 1e-4)
	want.EachRow(func(_ int, row []float32) { softmax(row) })
	var callers sync.WaitGroup
	for _, rows := range []int{1, 1, 2, 700, 700} {
		callers.Add(1)
		go func() {
			defer callers.Done()
			near(t, fmt.Sprint(rows, " rows"), must(model.Predict(x.RowRange(0, rows))), want.RowRange(0, rows), 1e-4)
		}()
	}
	callers.Wait()

	_, err := model.Predict(mat.New[float32](1, 15))
	wantError(t, err, "15 features")
	for v, text := range map[float32]string{float32(math.NaN()): "row 1, column 2", 3e38: "too far outside"} {
		x.Set(1, 2, v)
		_, err = model.Predict(x)
		wantError(t, err, text)
	}
}

func TestASmallSetGetsPassesToSuitItsLabels(t *testing.T) {
	passes := func(label func(a, b float32) bool) int {
		x, labels := gaussian(seeded(1), 256, 2, 1), make([]string, 256)
		for i := range labels {
			labels[i] = fmt.Sprint(label(x.At(i, 0), x.At(i, 1)))
		}
		return must(Train(background, must(data.New(x, labels)), Config{Layers: []int{48, 24}})).Config.Passes
	}
	rng := seeded(2)
	noisy := passes(func(a, _ float32) bool { return float64(a) > 2*rng.NormFloat64() })
	intricate := passes(func(a, b float32) bool { return math.Sin(3*float64(a))*float64(b) > 0 })
	if noisy >= intricate {
		t.Errorf("%d passes for noisy labels, and %d for intricate ones", noisy, intricate)
	}
}

func TestPassesThatSpoilTheNetworkAreAnError(t *testing.T) {
	trainer := &trainer{Config: Config{Recipe: RecipePaper}, set: blobSet(60, 4, 4)}
	trainer.model = must(Train(background, trainer.set, Config{Recipe: RecipePaper, Layers: []int{16}, Rounds: 1}))
	trainer.model.History = []Pass{{Loss: 0.6, Error: 4}, {Loss: 1.1, Error: 75}} // as thresholding through a singular W gave
	wantError(t, trainer.checkResult(), "rose from 4.0%")
}
