package net

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// blockRows is the number of samples that move through a network together.
const blockRows = 600

// Train fits a network to a set of labelled samples. The same set, settings and
// processor give the same model, bit for bit, on any number of cores.
func Train(ctx context.Context, set *data.Set, config Config) (*Model, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	if err := checkSet(set); err != nil {
		return nil, err
	}
	if config.Validation != nil {
		var err error
		if config.Validation, err = config.Validation.Conform(set.Schema()); err != nil {
			return nil, fmt.Errorf("the validation samples: %w", err)
		}
	}
	if config.Patches > 0 {
		return trainWithPatches(ctx, set, config)
	}
	return trainCascade(ctx, set, config)
}

func checkSet(set *data.Set) error {
	if set == nil || set.Len() == 0 {
		return errors.New("there are no samples to train on")
	}
	for i := range set.Len() {
		if set.Label(i) != set.Label(0) {
			return nil
		}
	}
	return fmt.Errorf("every sample is of class %q: training needs at least two classes", set.Classes()[set.Label(0)])
}

// A trainer is one run of a recipe.
type trainer struct {
	Config
	ctx      context.Context
	set      *data.Set
	recovery RecoveryMethod

	// The state of the run, which a checkpoint holds.
	model *Model
	tally tally
	codes []*sparse.CSR[float32] // recovered targets, by block and then by layer
	done  int64                  // steps

	reached     int64 // steps that the recipe has asked for
	nextSave    time.Time
	fingerprint string
	tmp         arena
	table       []float32 // the activations of all samples
}

func trainCascade(ctx context.Context, set *data.Set, config Config) (*Model, error) {
	t := &trainer{Config: config.withDefaults(set), ctx: ctx, set: set}
	t.recovery, t.nextSave = t.recoveryMethod(), time.Now().Add(checkpointEvery)
	if err := t.checkShape(); err != nil {
		return nil, err
	}
	if err := t.checkMemory(t.memoryNeeded()); err != nil {
		return nil, err
	}
	if config.Passes == 0 {
		var err error
		if t.Passes, err = t.choosePasses(ctx, set); err != nil {
			return nil, err
		}
	}
	begin, recipe := t.start, t.iterated
	if t.Resume {
		begin = t.resume
	}
	if t.Recipe == RecipePaper {
		recipe = t.paper
	}
	if err := begin(); err != nil {
		return nil, err
	}
	if err := recipe(); err != nil {
		return nil, t.interrupted(err)
	}
	if err := t.checkResult(); err != nil {
		return nil, err
	}
	return t.model, nil
}

// start draws the random network (Algorithm 1, line 4).
func (t *trainer) start() error {
	scaling, err := FitScaling(t.ctx, t.set, t.Scaling)
	if err != nil {
		return err
	}
	if slices.Max(scaling.Scale) == 0 {
		return errors.New("every sample has the same features: there is nothing to learn from")
	}
	t.model = &Model{Config: t.settings(), Schema: t.set.Schema(), Scaling: scaling}
	t.tally = newTally(len(t.Layers))
	widths := slices.Concat([]int{t.set.Features()}, t.Layers, []int{len(t.set.Classes())})
	for l := range len(t.Layers) + 1 {
		layer, err := t.randomLayer(l, widths[l+1], widths[l])
		if err != nil {
			return inLayer(l, err)
		}
		t.model.Layers = append(t.model.Layers, layer)
	}
	t.model.Layers, t.model.Classifier = t.model.Layers[:len(t.Layers):len(t.Layers)], t.model.Layers[len(t.Layers)]
	if t.encoder != nil {
		t.encoder.plant(t.model)
	}
	return nil
}

func (t *trainer) randomLayer(l, m, n int) (*Layer, error) {
	layer, hidden := &Layer{}, l < len(t.Layers)
	deviation := 1 / math.Sqrt(float64(m)) // keeps norms, as in the paper
	if t.Recipe == RecipeIterated {
		layer.Bias = make([]float32, m)
		deviation = math.Sqrt(2 / float64(n)) // keeps the size of an entry, through f
		if l == 0 {
			deviation *= 0.3                                                // what the data never excites stays as drawn, and is noise
			layer.Bias = gaussian(t.source(forBias, l), 1, m, 0.2).Values() // so that not every fold passes through the mean
		}
	}
	if !hidden {
		deviation = 0.1 / math.Sqrt(float64(n))
	}
	if hidden && !t.NoThreshold {
		layer.K = t.K[l]
	}
	if hidden && t.Dictionary == DictionaryDCT {
		layer.D = sparse.NewDCT[float32](m)
	}
	density := 1.0
	if hidden {
		density = t.Density[l]
	}
	var err error
	layer.W, err = randomProjection(t.source(forWeights, l), m, n, density, deviation)
	return layer, err
}

// ErrDiverged is wrapped by the error of a run whose network stopped making sense.
var ErrDiverged = errors.New("training diverged")

func diverged(cause error) error {
	return fmt.Errorf("%w: %w; try a smaller beta or eta, or a larger lambda", ErrDiverged, cause)
}

// checkResult refuses a network that does worse on its own training samples than
// guessing, or much worse than it did.
func (t *trainer) checkResult() error {
	if err := t.model.check(); err != nil {
		return diverged(err)
	}
	last, guessing := t.model.History[len(t.model.History)-1], math.Log(float64(len(t.set.Classes())))
	if last.Loss > 1.5*guessing {
		return diverged(fmt.Errorf("the last pass has a loss of %.3g, and guessing has %.3g", last.Loss, guessing))
	}
	// A refitted W can be nearly singular, and targets recovered through it can be mostly noise.
	if first := t.model.History[0]; t.Recipe == RecipePaper && last.Error > 2*first.Error+5 {
		return fmt.Errorf("%w: the error rose from %.1f%% in the first pass to %.1f%% in the last; try fewer passes, or exact recovery",
			ErrDiverged, first.Error, last.Error)
	}
	return nil
}

func inLayer(index int, err error) error { return fmt.Errorf("layer %d: %w", index+1, err) }

// inputs returns samples lo to hi, scaled.
func (t *trainer) inputs(set *data.Set, lo, hi int) *Matrix {
	x := t.tmp.matrix(hi-lo, set.Features())
	x.EachRow(func(i int, row []float32) {
		set.Read(row, lo+i)
		t.model.Scaling.Apply(row)
	})
	return x
}

// eachBlock walks through a set, and reports its progress.
func (t *trainer) eachBlock(set *data.Set, phase string, layer int, body func(lo, hi int) error) error {
	for lo := 0; lo < set.Len(); lo += blockRows {
		if err := t.ctx.Err(); err != nil {
			return err
		}
		t.report(phase, layer, lo, set.Len())
		t.tmp.reset()
		if err := body(lo, min(set.Len(), lo+blockRows)); err != nil {
			return err
		}
	}
	t.report(phase, layer, set.Len(), set.Len())
	return nil
}

// activations returns the output of some layers for every sample, on behalf of
// one layer. It is the largest thing in memory, so the next call overwrites it.
func (t *trainer) activations(set *data.Set, layers []*Layer, layer int) (*Matrix, error) {
	if t.table == nil {
		t.table = mat.New[float32](set.Len(), t.tableWidth()).Values()
	}
	width := layers[len(layers)-1].Width()
	all := mat.FromSlice(set.Len(), width, t.table[:set.Len()*width])
	return all, t.eachBlock(set, PhaseForward, layer, func(lo, hi int) error {
		h, err := forwardAll(&t.tmp, layers, t.inputs(set, lo, hi))
		if err == nil {
			mat.Copy(all.RowRange(lo, hi), h[len(layers)])
		}
		return err
	})
}
