package net

import (
	"cmp"
	"slices"

	"github.com/cstp/cstp/data"
)

const (
	manyFeatures    = 256
	mostUsualPasses = 10 // that a large set gets
)

// withDefaults fills every zero setting, for the set that the first layer reads.
func (c Config) withDefaults(set *data.Set) Config {
	images := set.Schema().Shape != data.Shape{}
	c.Recipe = cmp.Or(c.Recipe, RecipeIterated)
	c.Dictionary = cmp.Or(c.Dictionary, DictionaryLearned)
	c.Start = cmp.Or(c.Start, StartDCT)
	c.Update = cmp.Or(c.Update, UpdateRidge)
	c.Mu = cmp.Or(c.Mu, 4)
	if c.Method != nil {
		c.Recovery = RecoveryCustom
	}
	switch { // pixels share a unit, and a rarely lit one should stay quiet
	case c.Scaling != "":
	case !images:
		c.Scaling = ScaleColumns
	case c.Recipe == RecipePaper: // its steps do not adapt to the scale
		c.Scaling = ScaleQuarter
	default:
		c.Scaling = ScaleGlobal
	}
	if len(c.Layers) == 0 {
		c.Layers = []int{256, 128}
		if set.Features() >= manyFeatures && set.Len() >= 5000 {
			c.Layers = []int{1024, 256}
		}
	}
	c.Layers, c.Density, c.K = slices.Clone(c.Layers), perLayer(c.Density, c.Layers), perLayer(c.K, c.Layers)
	if len(c.Density) == 0 {
		c.Density = perLayer([]float64{1}, c.Layers)
	}
	if len(c.K) == 0 && !c.NoThreshold {
		for _, width := range c.Layers {
			c.K = append(c.K, (width+1)/2)
		}
	}
	if c.Recipe == RecipePaper {
		c.paperDefaults()
	} else {
		c.iteratedDefaults(set)
	}
	return c
}

// paperDefaults are the paper's settings. It gives no λ.
func (c *Config) paperDefaults() {
	c.Passes = cmp.Or(c.Passes, 1)
	c.Rounds = cmp.Or(c.Rounds, 20)
	c.Recovery = cmp.Or(c.Recovery, RecoveryOMP)
	c.Atoms = cmp.Or(c.Atoms, 1.0/3)
	c.Steps = cmp.Or(c.Steps, 5)
	c.Beta = cmp.Or(c.Beta, 0.2)
	c.Eta = cmp.Or(c.Eta, 0.01)
	c.Lambda = cmp.Or(c.Lambda, 1e-2)
	c.Batch = cmp.Or(c.Batch, 64)
	c.Dropout, c.Smoothing = Off, Off
}

func (c *Config) iteratedDefaults(set *data.Set) {
	c.Rounds = cmp.Or(c.Rounds, 2)
	c.Recovery = cmp.Or(c.Recovery, RecoverySupport)
	c.Atoms = cmp.Or(c.Atoms, 0.25)
	c.Steps = cmp.Or(c.Steps, 2)
	beta, eta, lambda := 0.35, 2.0, 5.0
	if set.Features() < manyFeatures { // closer fits to nearer targets
		beta, eta, lambda = 0.15, 0.7, 1.5
	}
	c.Beta, c.Eta, c.Lambda = cmp.Or(c.Beta, beta), cmp.Or(c.Eta, eta), cmp.Or(c.Lambda, lambda)
	c.Batch = cmp.Or(c.Batch, 128)
	c.Smoothing = cmp.Or(c.Smoothing, 0.1)
	batches := (set.Len() + c.Batch - 1) / c.Batch
	units := 0
	for _, width := range c.Layers {
		units += width
	}
	forWidth := min(mostUsualPasses, 3*units/set.Features()) // a network that is wide for its input gains from more
	forSmallSet := max(min(30, 2000/batches), 300/batches)
	c.Passes = cmp.Or(c.Passes, max(5, forWidth, forSmallSet))

	// A network that wide learns its images by heart in spite of dropout.
	wide := forWidth == mostUsualPasses && set.Features() >= manyFeatures
	if wide && c.Scaling == ScaleGlobal && c.Dropout == 0 {
		c.Noise = cmp.Or(c.Noise, 0.7)
	}
	if c.Noise <= 0 { // few features have none to spare
		c.Dropout = cmp.Or(c.Dropout, float64(min(max(set.Features(), 20), 100)-20)/400)
	}
	c.Dropout = cmp.Or(c.Dropout, Off)
}

// perLayer repeats a single value for each layer, and copies any other list.
func perLayer[V int | float64](given []V, layers []int) []V {
	if len(given) == 1 {
		return slices.Repeat(given, len(layers))
	}
	return slices.Clone(given)
}

// atoms returns the number of entries that a pursuit recovers out of n.
func (c *Config) atoms(n int) int { return max(1, int(c.Atoms*float64(n)+1e-9)) }
