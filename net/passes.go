package net

import (
	"context"
	"math"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat/par"
)

// choosePasses returns the number of passes for a run that was given none.
//
// A small set needs many passes if its classes have an intricate boundary, and
// few if its labels are noisy, or the network learns the noise. Its size cannot
// tell which, but trials are cheap: each trains on four fifths of the samples,
// and is scored by its cross entropy on the other fifth. The passes triple for
// as long as that pays, or nothing has been learned yet.
func (c Config) choosePasses(ctx context.Context, set *data.Set) (int, error) {
	const (
		fewestSamples, mostWeights = 50, 1e6
		fewestPasses               = 4
		worthwhile                 = 0.97 // of the best loss so far
		wantHeld                   = 200  // samples over all splits
	)
	if c.Passes <= mostUsualPasses || set.Len() < fewestSamples || c.hiddenWeights(set.Features()) > mostWeights || c.Method != nil {
		return c.Passes, nil
	}
	var candidates []int
	for passes := c.Passes; passes >= fewestPasses; passes /= 3 {
		candidates = append(candidates, passes)
	}
	slices.Reverse(candidates)
	trial, splits := c.settings(), min(5, 1+5*wantHeld/set.Len())
	trial.Batch = max(1, c.Batch*4/5)          // as many batches as the real run has
	if trial.Dictionary == DictionaryLearned { // it would take longer than the trial
		trial.Dictionary = DictionaryNone
	}
	best, lowest := c.Passes, math.Inf(1)
	for i, passes := range candidates {
		c.report(PhaseTrials, 0, i, len(candidates))
		trial.Passes = passes
		loss := par.Sum(splits, func(split int) float64 { return trial.heldOutLoss(ctx, set, split) }) / float64(splits)
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if loss < worthwhile*lowest {
			best, lowest = passes, loss
		} else if lowest < worthwhile*entropy(set) {
			break
		}
	}
	return best, nil
}

// heldOutLoss runs one trial. A failed one never wins, and the real run reports what is wrong.
func (c Config) heldOutLoss(ctx context.Context, set *data.Set, split int) float64 {
	rest, held := set.Split(0.2, c.Seed+uint64(split))
	if model, err := trainCascade(ctx, rest, c); err == nil {
		if e, err := model.Evaluate(ctx, held); err == nil {
			return e.Loss
		}
	}
	return math.Inf(1)
}

// entropy is the loss of guessing by the sizes of the classes.
func entropy(set *data.Set) (h float64) {
	shares := map[int]float64{}
	for i := range set.Len() {
		shares[set.Label(i)] += 1 / float64(set.Len())
	}
	for class := range set.Classes() {
		if p := shares[class]; p > 0 {
			h -= p * math.Log(p)
		}
	}
	return h
}
