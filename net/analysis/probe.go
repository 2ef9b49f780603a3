package analysis

import (
	"context"
	"errors"
	"fmt"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/solve"
)

// A LayerProbe tells what a layer's activations hold.
type LayerProbe struct {
	Width    int
	Active   float64 // mean number of entries that are not zero
	Silent   int     // units that are zero for every sample
	Accuracy float64 // percent, of a linear classifier that reads this layer alone
}

// Probe measures the input of the first layer and then each hidden layer. Each
// gets a linear classifier, by ridge regression on the labels of fit. All the
// figures come from check. Both sets' activations are held in memory.
func Probe(ctx context.Context, m *net.Model, fit, check *data.Set) ([]LayerProbe, error) {
	if fit.Len() == 0 || check.Len() == 0 {
		return nil, errors.New("a probe needs samples to fit and samples to check")
	}
	fit, fitted, err := activations(m, fit)
	if err != nil {
		return nil, err
	}
	check, checked, err := activations(m, check)
	if err != nil {
		return nil, err
	}
	check = check.Relabel(fit.Classes()) // which may go beyond the model's
	probes, labels := make([]LayerProbe, len(m.Layers)+1), oneHot(fit)
	for l := range probes {
		probes[l] = sparsity(checked[l])
		classifier, err := fitLinear(ctx, fitted[l], labels)
		if err != nil {
			return nil, fmt.Errorf("probe of layer %d: %w", l, err)
		}
		scores, err := classifier.Forward(checked[l])
		if err != nil {
			return nil, fmt.Errorf("probe of layer %d: %w", l, err)
		}
		probes[l].Accuracy = 100 * float64(hits(scores, check, 0)) / float64(check.Len())
	}
	return probes, nil
}

// activations returns a set as the model reads it, and its activations.
func activations(m *net.Model, set *data.Set) (*data.Set, []*net.Matrix, error) {
	set, err := set.Conform(m.Schema)
	if err != nil {
		return nil, nil, err
	}
	h, err := m.Activations(set.Matrix(0, set.Len()))
	return set, h, err
}

func sparsity(h *net.Matrix) LayerProbe {
	p, heard, entries := LayerProbe{Width: h.Cols(), Silent: h.Cols()}, make([]bool, h.Cols()), 0
	for i := range h.Rows() {
		for j, v := range h.Row(i) {
			if v == 0 {
				continue
			}
			if entries++; !heard[j] {
				heard[j] = true
				p.Silent--
			}
		}
	}
	p.Active = float64(entries) / float64(h.Rows())
	return p
}

func oneHot(set *data.Set) *net.Matrix {
	y := mat.New[float32](set.Len(), len(set.Classes()))
	for i := range set.Len() {
		y.Set(i, set.Label(i), 1)
	}
	return y
}

// fitLinear returns the ridge fit of y on h. λ is the mean squared norm of a row,
// which treats layers of any scale alike, and counts for less as samples are added.
func fitLinear(ctx context.Context, h, y *net.Matrix) (*net.Layer, error) {
	norm := float64(mat.Norm(h.Values()))
	w, bias, err := solve.RidgeIntercept(ctx, h, y, max(norm*norm/float64(h.Rows()), 1e-20))
	if err != nil {
		return nil, err
	}
	return &net.Layer{W: net.Full{Matrix: w.T().Clone()}, Bias: bias}, nil
}

// hits counts the rows of scores that are highest at their sample's class. The
// first row is that of sample lo.
func hits(scores *net.Matrix, set *data.Set, lo int) (n int) {
	for i := range scores.Rows() {
		if mat.ArgMax(scores.Row(i)) == set.Label(lo+i) {
			n++
		}
	}
	return n
}
