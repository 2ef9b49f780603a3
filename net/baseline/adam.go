package baseline

import (
	"math"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// adam is the optimiser of Kingma and Ba. It moves each weight by the running
// mean of its gradient, over the root of the running mean of its square.
type adam map[*net.Layer]*moments

// moments has a row for each unit of a layer: its weights, and then its bias.
type moments struct {
	slope, mean, square *net.Matrix
	steps               float64
}

// step moves a layer by about size, given its input h and minus the loss's
// gradient at its W·h + Bias.
func (a adam) step(layer *net.Layer, h, delta *net.Matrix, size float64) {
	const (
		keepMean, keepSquare = 0.9, 0.999
		epsilon              = 1e-8
		floor                = 1e-15 // keeps an idle weight's moments from becoming denormal, which is slow
	)
	m, n := layer.Dims()
	if a[layer] == nil {
		a[layer] = &moments{slope: mat.New[float32](m, n+1), mean: mat.New[float32](m, n+1), square: mat.New[float32](m, n+1)}
	}
	s, w := a[layer], layer.Dense()
	slopes(s.slope, h, delta)
	s.steps++
	// Both means start from zero, and this undoes that bias.
	rate := float32(size * math.Sqrt(1-math.Pow(keepSquare, s.steps)) / (1 - math.Pow(keepMean, s.steps)))
	s.slope.EachRow(func(i int, row []float32) {
		mean, square := s.mean.Row(i)[:len(row)], s.square.Row(i)[:len(row)]
		for j, g := range row {
			g += floor
			mean[j] = keepMean*mean[j] + (1-keepMean)*g
			square[j] = keepSquare*square[j] + (1-keepSquare)*g*g
			row[j] = mean[j] / (float32(math.Sqrt(float64(square[j]))) + epsilon)
		}
		mat.Axpy(w.Row(i), rate, row[:n])
		layer.Bias[i] += rate * row[n]
	})
}

// slopes sets dst to minus the gradient of the batch's summed loss: Δᵀ·H for the
// weights, and in the last column Σδ for the bias.
func slopes(dst, h, delta *net.Matrix) {
	m, n := delta.Cols(), h.Cols()
	mat.Mul(dst.Slice(0, m, 0, n), delta.T(), h)
	sums := make([]float32, m)
	for i := range delta.Rows() {
		mat.Axpy(sums, 1, delta.Row(i))
	}
	for i, sum := range sums {
		dst.Set(i, n, sum)
	}
}
