package net

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

// Running a layer backward.
//
// Write z = D·W·u + Bias for a layer whose input is u, so that its activation is
// h = f(z). A transpose cannot undo that, because f has dropped most of z. But
// much is known about the pair v = (z, u):
//
//   - z equals h where h is not zero, and elsewhere lies below the least kept entry;
//   - u is sparse and not negative: an activation itself, or pixels between black and white;
//   - v resembles the pairs that real samples give, whose mean and covariance we measure.
//
// The inverter looks for the v that is likeliest under that Gaussian prior, among
// those that meet the first two conditions. It alternates between the prior and the
// conditions (ADMM), at one matrix product a step. The covariance ties z to u, so W
// and D may be of any kind, and D need not be orthonormal.
//
// In the first layer, u is the answer. Higher up, u is only an estimate, and inverting
// it in turn would magnify its error. So the sample is read off v by ridge regression.

// ErrNotInvertible is wrapped by the error for a layer that cannot be run backward.
var ErrNotInvertible = errors.New("cannot be inverted")

// An Inverter rebuilds samples from one layer's activations. It is safe for concurrent use.
type Inverter struct {
	model *Model
	index int // of the layer, in model.all()
	width int // of z, which comes first in v

	mean    []float32 // of v
	pull    *Matrix   // (v − mean)·pull is the part of v that the prior disbelieves
	readout *Layer    // from v to the scaled sample, or nil if u is that sample
	tone    tone

	winner, runnerUp float32 // the means of the highest and the second highest entry of z
}

// Inverter prepares to run a layer backward. Layers count from 1, and the
// classifier is the last, as in [Model.Activations]. The prior is learned from
// samples like those of training, whose labels are not used.
func (m *Model) Inverter(ctx context.Context, layer int, prior *data.Set) (*Inverter, error) {
	if err := m.checkInvertible(layer); err != nil {
		return nil, err
	}
	prior, err := prior.Conform(m.Schema)
	if err != nil {
		return nil, err
	}
	if prior.Len() == 0 {
		return nil, errors.New("there are no samples to learn a prior from")
	}
	v := &Inverter{model: m, index: layer - 1, width: m.all()[layer-1].Width()}
	v.tone.black, v.tone.white = m.Schema.PixelRange()
	if err := v.learnPrior(ctx, prior); err != nil {
		return nil, err
	}
	if err := v.learnTone(ctx, prior); err != nil {
		return nil, err
	}
	return v, nil
}

func (m *Model) checkInvertible(layer int) error {
	if m.Patch != nil {
		return fmt.Errorf("the patch layer %w: pooling forgets where in the image each patch was", ErrNotInvertible)
	}
	if layer < 1 || layer > len(m.all()) {
		return fmt.Errorf("there is no layer %d: the model has %d, with its classifier", layer, len(m.all()))
	}
	if width := m.all()[layer-1].Width(); width > maxUnknowns || float64(width)*float64(m.Schema.Features) > maxReadout {
		return fmt.Errorf("layer %d %w: it has %d units for %d features, and the limits are %d units and %d units × features",
			layer, ErrNotInvertible, width, m.Schema.Features, maxUnknowns, maxReadout)
	}
	return nil
}

// Invert returns a sample, in the data's own units, for each activation in the
// rows of h. The activations may come from a threshold with another k.
func (v *Inverter) Invert(ctx context.Context, h *Matrix) (*Matrix, error) {
	if h.Cols() != v.width {
		return nil, fmt.Errorf("the activations have %d entries, but layer %d has %d units", h.Cols(), v.index+1, v.width)
	}
	if err := mat.CheckFinite(h); err != nil {
		return nil, fmt.Errorf("the activations must be finite, but %w", err)
	}
	matches := make([]matcher, h.Rows())
	for i := range matches {
		matches[i] = v.model.all()[v.index].matcher(h.Row(i))
	}
	return v.rebuild(ctx, matches)
}

// A matcher moves z, in place, to the nearest value that agrees with what is known of it.
type matcher func(z []float32)

func (v *Inverter) rebuild(ctx context.Context, matches []matcher) (*Matrix, error) {
	x := mat.New[float32](len(matches), v.model.Schema.Features)
	rows := max(1, (1<<18)/len(v.mean)) // so that a step is short, whatever the width
	for lo := 0; lo < x.Rows(); lo += rows {
		hi := min(x.Rows(), lo+rows)
		pairs, err := v.recoverPairs(ctx, matches[lo:hi])
		if err == nil {
			err = v.read(x.RowRange(lo, hi), pairs)
		}
		if err != nil {
			return nil, err
		}
	}
	return x, nil
}

// recoverPairs returns a v for each matcher, by the alternating direction method of multipliers.
func (v *Inverter) recoverPairs(ctx context.Context, matches []matcher) (*Matrix, error) {
	const steps = 60
	fresh := func() *Matrix { return mat.New[float32](len(matches), len(v.mean)) }
	pairs, debt, gap := fresh(), fresh(), fresh() // debt sums what the conditions have taken away
	confine := v.confinement()
	pairs.EachRow(func(i int, pair []float32) {
		copy(pair, v.mean)
		matches[i](pair[:v.width])
	})
	for range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		gap.EachRow(func(i int, row []float32) {
			copy(row, pairs.Row(i))
			mat.Axpy(row, -1, debt.Row(i))
			mat.Axpy(row, -1, v.mean)
		})
		mat.MulAdd(pairs, -1, gap, v.pull)
		pairs.EachRow(func(i int, pair []float32) {
			copy(debt.Row(i), pair)
			matches[i](pair[:v.width])
			confine(pair[v.width:])
			mat.Axpy(debt.Row(i), -1, pair)
		})
	}
	return pairs, nil
}

// matcher knows that f(z) = h.
func (l *Layer) matcher(h []float32) matcher {
	if l.K == 0 {
		return func(z []float32) { copy(z, h) }
	}
	least := slices.Max(h)
	for _, kept := range h {
		if kept != 0 {
			least = min(least, kept)
		}
	}
	return func(z []float32) {
		for j, kept := range h {
			if kept != 0 {
				z[j] = kept
			} else if z[j] > least {
				z[j] = least
			}
		}
	}
}

// confinement returns the projection onto the inputs u that the layer can get.
func (v *Inverter) confinement() func(u []float32) {
	if v.index > 0 && v.model.Layers[v.index-1].K > 0 {
		return func(u []float32) { mat.TopKPositive(u, v.model.Layers[v.index-1].K) }
	}
	if v.index > 0 || !v.tone.bounded() {
		return func([]float32) {}
	}
	black, white := v.tone.black, v.tone.white
	mean, scale := v.model.Scaling.Mean, v.model.Scaling.Scale
	return func(u []float32) {
		for j := range u {
			u[j] = min(max(u[j], (black-mean[j])*scale[j]), (white-mean[j])*scale[j])
		}
	}
}

// read sets x to the samples that the recovered pairs stand for.
func (v *Inverter) read(x, pairs *Matrix) (err error) {
	scaled := pairs.Slice(0, pairs.Rows(), v.width, pairs.Cols())
	if v.readout != nil {
		if scaled, err = v.readout.Forward(pairs); err != nil {
			return err
		}
	}
	mat.Copy(x, scaled)
	x.EachRow(func(_ int, row []float32) {
		v.model.Scaling.Undo(row)
		v.tone.apply(row)
	})
	if mat.CheckFinite(x) != nil {
		return errOverflow
	}
	return nil
}

// InvertClasses returns the model's own idea of some classes, given by their
// places in Schema.Classes. It runs the classifier backward from a target in which
// the class scores like a typical winner, and no other above a typical runner-up.
func (m *Model) InvertClasses(ctx context.Context, classes []int, prior *data.Set) (*Matrix, error) {
	v, err := m.Inverter(ctx, len(m.all()), prior)
	if err != nil {
		return nil, err
	}
	matches := make([]matcher, len(classes))
	for i, class := range classes {
		if class < 0 || class >= v.width {
			return nil, fmt.Errorf("there is no class %d among the model's %d", class, v.width)
		}
		matches[i] = func(scores []float32) {
			for j := range scores {
				scores[j] = min(scores[j], v.runnerUp)
			}
			scores[class] = v.winner
		}
	}
	return v.rebuild(ctx, matches)
}

// RelativeError returns |rebuilt − x| / |x|, over all rows. The columns of a table
// have units of their own, so it is first scaled as the model's inputs are.
func (m *Model) RelativeError(x, rebuilt *Matrix) float64 {
	x, rebuilt = x.Clone(), rebuilt.Clone()
	if m.Schema.Shape == (data.Shape{}) {
		for _, table := range []*Matrix{x, rebuilt} {
			table.EachRow(func(_ int, row []float32) { m.Scaling.Apply(row) })
		}
	}
	return math.Sqrt(ratio(distance(rebuilt, x, nil), energy(x.Values())))
}
