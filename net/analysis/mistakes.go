package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// A Mistake is a sample that a model puts in the wrong class.
type Mistake struct {
	Sample       int // its index in the set
	Class, Guess string
	Confidence   float64 // the probability that the model gives its guess
}

// Mistakes returns up to n of a model's mistakes on a set, the most confident first.
func Mistakes(ctx context.Context, m *net.Model, set *data.Set, n int) ([]Mistake, error) {
	set, err := set.Conform(m.Schema)
	if err != nil {
		return nil, err
	}
	names := set.Classes()
	var worst []Mistake
	for lo, x := range set.Blocks(ctx) {
		probabilities, err := m.Predict(x)
		if err != nil {
			return nil, err
		}
		for i := range probabilities.Rows() {
			p, class := probabilities.Row(i), set.Label(lo+i)
			if guess := mat.ArgMax(p); guess != class {
				worst = append(worst, Mistake{lo + i, names[class], names[guess], float64(p[guess])})
			}
		}
		slices.SortStableFunc(worst, func(a, b Mistake) int { return cmp.Compare(b.Confidence, a.Confidence) })
		worst = worst[:min(max(n, 0), len(worst))]
	}
	return worst, ctx.Err()
}
