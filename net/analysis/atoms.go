package analysis

import (
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// Atoms returns, for each hidden layer, what the n units that a set excites most
// respond to, as rows of weights on the first layer's input. In the first layer
// these are rows of D·W. Higher up they are rows of the product of every D·W so
// far, which leaves the thresholds out.
func Atoms(m *net.Model, set *data.Set, n int) ([]*net.Matrix, error) {
	_, h, err := activations(m, set)
	if err != nil {
		return nil, err
	}
	atoms := make([]*net.Matrix, len(m.Layers))
	for l := range atoms {
		atoms[l] = busiestUnits(h[l+1], n)
		for down := l; down >= 0; down-- {
			atoms[l] = transposed(m.Layers[down].W, transposed(m.Layers[down].D, atoms[l]))
		}
	}
	return atoms, nil
}

// busiestUnits returns a unit vector for each of the n columns of h with the most energy.
func busiestUnits(h *net.Matrix, n int) *net.Matrix {
	columns, norms := h.T().Clone(), make([]float32, h.Cols())
	for j := range norms {
		norms[j] = mat.Norm(columns.Row(j))
	}
	units := mat.New[float32](min(n, h.Cols()), h.Cols())
	for i := range units.Rows() {
		j := mat.ArgMax(norms)
		units.Set(i, j, 1)
		norms[j] = -1
	}
	return units
}

// transposed applies aᵀ to each row of y. A nil a is the identity.
func transposed(a net.Linear, y *net.Matrix) *net.Matrix {
	if a == nil {
		return y
	}
	_, n := a.Dims()
	x := mat.New[float32](y.Rows(), n)
	a.BackProject(x, y)
	return x
}
