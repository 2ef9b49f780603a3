package baseline

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// backpropagate returns, for each layer, minus the gradient of the loss with
// respect to its W·h + Bias. layers and h are as a [net.Rule] gets them.
func backpropagate(layers []*net.Layer, h []*net.Matrix) ([]*net.Matrix, error) {
	top := len(layers) - 1
	deltas := make([]*net.Matrix, len(layers))
	deltas[top] = h[top+1]
	for l := top; l > 0; l-- {
		deltas[l-1] = throughReLU(chain(layers[l], deltas[l]), h[l])
	}
	return deltas, nil
}

// chain takes a gradient from a layer's W·h back to h.
func chain(layer *net.Layer, delta *net.Matrix) *net.Matrix { return mat.Product(delta, layer.Dense()) }

// throughReLU takes a gradient from the activation h back to its ReLU's input, in place.
func throughReLU(delta, h *net.Matrix) *net.Matrix {
	delta.EachRow(func(i int, row []float32) { mat.Mask(row, h.Row(i)) })
	return delta
}
