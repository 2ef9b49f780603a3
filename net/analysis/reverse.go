package analysis

import (
	"context"
	"errors"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// A Reversal is a few samples, rebuilt from every depth of a model.
type Reversal struct {
	Shown    *data.Set // the samples, in the order of their classes
	Measured int       // the number of samples behind each Error
	Layers   []Rebuilt // from each hidden layer's activation
	Classes  Rebuilt   // from nothing but a target for each sample's class; it has no Error
}

// Rebuilt holds a row for each shown sample, or else the reason why not.
type Rebuilt struct {
	Samples *net.Matrix
	Error   float64 // percent, by [net.Model.RelativeError]
	Refusal error   // wraps [net.ErrNotInvertible]
}

// Reverse runs every layer of a model backward, with a prior learned from fit.
// It shows up to n samples of check, of as many of the model's classes as it can,
// and measures the error on up to 200.
func Reverse(ctx context.Context, m *net.Model, fit, check *data.Set, n int) (*Reversal, error) {
	check, err := check.Conform(m.Schema)
	if err != nil {
		return nil, err
	}
	shown, measured := Showcase(ofKnownClasses(m, check), n), check.Sample(200, 0)
	if shown.Len() == 0 {
		return nil, errors.New("no sample is of one of the model's classes")
	}
	r := &Reversal{Shown: shown, Measured: measured.Len(), Layers: make([]Rebuilt, len(m.Layers))}
	for l := range r.Layers {
		if r.Layers[l], err = orRefusal(rebuild(ctx, m, l+1, fit, shown, measured)); err != nil {
			return nil, err
		}
	}
	classes := make([]int, shown.Len())
	for i := range classes {
		classes[i] = shown.Label(i)
	}
	samples, err := m.InvertClasses(ctx, classes, fit)
	if r.Classes, err = orRefusal(Rebuilt{Samples: samples}, err); err != nil {
		return nil, err
	}
	return r, nil
}

func rebuild(ctx context.Context, m *net.Model, layer int, fit, shown, measured *data.Set) (r Rebuilt, err error) {
	inverter, err := m.Inverter(ctx, layer, fit)
	if err != nil {
		return r, err
	}
	roundTrip := func(x *net.Matrix) (*net.Matrix, error) {
		h, err := m.Activations(x)
		if err != nil {
			return nil, err
		}
		return inverter.Invert(ctx, h[layer])
	}
	x := measured.Matrix(0, measured.Len())
	back, err := roundTrip(x)
	if err != nil {
		return r, err
	}
	r.Error = 100 * m.RelativeError(x, back)
	r.Samples, err = roundTrip(shown.Matrix(0, shown.Len()))
	return r, err
}

// orRefusal makes a result of a layer that cannot be inverted: the others still may be.
func orRefusal(r Rebuilt, err error) (Rebuilt, error) {
	if errors.Is(err, net.ErrNotInvertible) {
		return Rebuilt{Refusal: err}, nil
	}
	return r, err
}

func ofKnownClasses(m *net.Model, set *data.Set) *data.Set {
	var known []int
	for i := range set.Len() {
		if set.Label(i) < len(m.Schema.Classes) {
			known = append(known, i)
		}
	}
	return set.Subset(known)
}

// Showcase returns up to n random samples, of as many classes as it can, sorted by class.
func Showcase(set *data.Set, n int) *data.Set {
	set = set.Sample(n, 0)
	order := make([]int, set.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return set.Label(a) - set.Label(b) })
	return set.Subset(order)
}
