package analysis

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// A Noise spoils a sample in place, by an amount that grows with level.
// spread holds the mean of each feature and the inverse of its deviation.
type Noise func(x []float32, level float64, spread net.Scaling, rng *rand.Rand)

// Gaussian adds normal noise of level times each feature's deviation.
func Gaussian(x []float32, level float64, spread net.Scaling, rng *rand.Rand) {
	for i, scale := range spread.Scale {
		if scale > 0 {
			x[i] += float32(level*rng.NormFloat64()) / scale
		}
	}
}

// Masking replaces a random share level of the features by their means.
func Masking(x []float32, level float64, spread net.Scaling, rng *rand.Rand) {
	for i, mean := range spread.Mean {
		if rng.Float64() < level {
			x[i] = mean
		}
	}
}

// Robustness returns the model's accuracy on a set, in percent, at each level of
// a noise. Pixels share one deviation, and each column of a table has its own.
// Every level draws the same random numbers, so that the curve is smooth.
func Robustness(ctx context.Context, m *net.Model, set *data.Set, noise Noise, levels []float64) ([]float64, error) {
	if set.Len() == 0 {
		return nil, errors.New("there are no samples to add noise to")
	}
	rule := net.ScaleGlobal
	if m.Schema.Shape == (data.Shape{}) {
		rule = net.ScaleColumns
	}
	set, err := set.Conform(m.Schema)
	if err != nil {
		return nil, err
	}
	spread, err := net.FitScaling(ctx, set, rule)
	if err != nil {
		return nil, err
	}
	accuracy := make([]float64, len(levels))
	for i, level := range levels {
		right, rng := 0, rand.New(rand.NewPCG(1, 1))
		for lo, x := range set.Blocks(ctx) {
			for row := range x.Rows() {
				noise(x.Row(row), level, spread, rng)
			}
			probabilities, err := m.Predict(x)
			if err != nil {
				return nil, err
			}
			right += hits(probabilities, set, lo)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		accuracy[i] = 100 * float64(right) / float64(set.Len())
	}
	return accuracy, nil
}
