package baseline

// Difference target propagation learns, for each hidden layer f but the first, an
// approximate inverse g. A target t for f's output h′ = f(h) becomes the target
//
//	h + g(t) − g(h′)
//
// for its input, in which g's own error cancels. Each layer then takes a gradient
// step on its local loss ½|t − f(h)|². Only the top hidden layer's target comes
// from the gradient of the network's loss.
//
// Lee et al. use tanh for f and g. A net.Model has ReLU units, and here g is
// affine, since it must return noisy activations of either sign. The target above
// is then h + V·(t − h′), whose distance from h Adam ignores: no step size is needed.
// A unit that is switched off cannot follow a small change, so its target is its
// activation. Passing its difference down would be noise to the layers below.

import (
	"math"
	"math/rand/v2"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

const (
	// In units of the activation's root mean square. Noise this strong teaches g
	// the layer rather than the data: with weak noise, deep networks learn far worse.
	noiseSize   = 5
	inverseStep = 3e-3 // Adam's
)

// inverses is the auxiliary network.
type inverses struct {
	of        map[*net.Layer]*net.Layer
	optimiser adam
	noise     *rand.Rand
}

func newInverses(seed uint64) inverses {
	return inverses{map[*net.Layer]*net.Layer{}, adam{}, rand.New(rand.NewPCG(seed, 0))}
}

// propagate is backpropagate for the local losses. It also trains the inverses.
func (v inverses) propagate(layers []*net.Layer, h []*net.Matrix) ([]*net.Matrix, error) {
	top := len(layers) - 1
	deltas := make([]*net.Matrix, len(layers))
	deltas[top] = h[top+1]
	deltas[top-1] = throughReLU(chain(layers[top], deltas[top]), h[top])
	for l := top - 1; l > 0; l-- {
		g, err := v.improve(layers[l], h[l])
		if err != nil {
			return nil, err
		}
		deltas[l-1] = throughReLU(mat.Product(deltas[l], g.Dense().T()), h[l])
	}
	return deltas, nil
}

// improve returns f's inverse g, after one step on ½|g(f(h + ε)) − (h + ε)|².
// The noise ε makes g an inverse near h as well, where the targets lie.
func (v inverses) improve(f *net.Layer, h *net.Matrix) (*net.Layer, error) {
	g := v.of[f]
	if g == nil {
		m, n := f.Dims()
		g = &net.Layer{W: net.Full{Matrix: mat.New[float32](n, m)}, Bias: make([]float32, n)}
		v.of[f] = g
	}
	noisy := v.corrupt(h)
	output, err := f.Forward(noisy)
	if err != nil {
		return nil, err
	}
	rebuilt, err := g.Forward(output)
	if err != nil {
		return nil, err
	}
	noisy.EachRow(func(i int, row []float32) { mat.Axpy(row, -1, rebuilt.Row(i)) })
	v.optimiser.step(g, output, noisy, inverseStep)
	return g, nil
}

func (v inverses) corrupt(h *net.Matrix) *net.Matrix {
	noisy := h.Clone()
	all := noisy.Values()
	deviation := noiseSize * float64(mat.Norm(all)) / math.Sqrt(float64(len(all)))
	for i := range all {
		all[i] += float32(deviation * v.noise.NormFloat64())
	}
	return noisy
}
