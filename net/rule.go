package net

import (
	"context"
	"fmt"

	"github.com/cstp/cstp/data"
)

// A Rule is a way of learning other than CSTP. It changes the layers, the
// classifier last among them, in place for one batch. Layer l turned h[l] into
// h[l+1], and the last h is instead minus the loss's gradient at the scores.
// rate is the schedule, from 0 to 1. The next batch overwrites h.
type Rule func(layers []*Layer, h []*Matrix, rate float64) error

// TrainByRule is the iterated recipe with its targets and fits replaced by rule.
// The scaling, starting weights, batches, dropout, noise and schedule stay, so
// that a comparison is one of rules alone. The layers are dense, with a plain
// ReLU and no D. config.Recipe is only a name. A rule's state is its own, so a
// run has no checkpoint.
func TrainByRule(ctx context.Context, set *data.Set, config Config, rule Rule) (*Model, error) {
	const ruleCopies = 8 // of the weights, for a rule's gradients, moments and networks
	if err := checkSet(set); err != nil {
		return nil, err
	}
	if config.Checkpoint != "" || config.Patches > 0 {
		return nil, fmt.Errorf("%w: the %s recipe takes no checkpoint and no patch layer", ErrSetting, config.Recipe)
	}
	c := config
	c.Recipe, c.Dictionary, c.Density, c.rule = RecipeIterated, DictionaryNone, nil, rule
	if err := c.Check(); err != nil {
		return nil, err
	}
	c = c.withDefaults(set)
	c.K = c.Layers
	if err := c.checkMemory(4 * ruleCopies * c.hiddenWeights(set.Features())); err != nil {
		return nil, err
	}
	model, err := Train(ctx, set, c)
	if err != nil {
		return nil, err
	}
	model.Config = Config{
		Recipe: config.Recipe, Layers: c.Layers, Passes: c.Passes, Seed: c.Seed, Scaling: c.Scaling, Dictionary: c.Dictionary,
		Eta: c.Eta, Batch: c.Batch, Dropout: c.Dropout, Noise: c.Noise, Smoothing: c.Smoothing,
	}
	return model, nil
}

// applyRule stands in for learn.
func (t *trainer) applyRule(layers []*Layer, x *Matrix, labels []int, rate float64, _ bool) error {
	h, err := forwardAll(&t.tmp, layers, x)
	if err != nil {
		return diverged(err)
	}
	t.tally = tally{Score: t.tally.Score} // a rule reports no local losses
	t.tally.Score.add(residuals(h[len(layers)], func(i int) int { return labels[i] }, max(t.Smoothing, 0)))
	if err := t.rule(layers, h, rate); err != nil {
		return diverged(err)
	}
	return nil
}
