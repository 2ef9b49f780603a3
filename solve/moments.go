package solve

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// Moments accumulates XᵀX and XᵀY over blocks of samples, which is all that a
// ridge fit needs: its memory does not grow with their number. Its methods
// must not be called concurrently.
type Moments[T mat.Float] struct {
	count        int
	gram         *mat.Dense[T] // XᵀX, in the lower triangle
	cross        *mat.Dense[T] // XᵀY
	turned       scratch[T]
	centred      bool
	meanX, meanY runningMean[T] // zero unless centred
}

// NewMoments returns empty moments for a fit y ≈ x·W.
func NewMoments[T mat.Float](inputs, outputs int) *Moments[T] {
	return &Moments[T]{
		gram:  mat.New[T](inputs, inputs),
		cross: mat.New[T](inputs, outputs),
		meanX: runningMean[T]{mean: make([]float64, inputs)},
		meanY: runningMean[T]{mean: make([]float64, outputs)},
	}
}

// NewCentredMoments returns empty moments about the mean, for a fit
// y ≈ x·W + b with no penalty on b. Samples are centred before they are
// multiplied, so a large offset costs no accuracy.
func NewCentredMoments[T mat.Float](inputs, outputs int) *Moments[T] {
	m := NewMoments[T](inputs, outputs)
	m.centred = true
	return m
}

// Add takes in a block of samples: x is n×inputs and y is n×outputs. Blocks
// of a few hundred rows or more run at the product's full speed.
func (m *Moments[T]) Add(x, y *mat.Dense[T]) {
	inputs, outputs := m.cross.Dims()
	if x.Cols() != inputs || y.Cols() != outputs || x.Rows() != y.Rows() {
		panic(fmt.Sprintf("solve: samples %d×%d and targets %d×%d do not fit moments of %d inputs and %d outputs",
			x.Rows(), x.Cols(), y.Rows(), y.Cols(), inputs, outputs))
	}
	n := x.Rows()
	if n == 0 {
		return
	}
	if m.centred {
		x, y = m.meanX.centre(x, m.count), m.meanY.centre(y, m.count)
	}
	// Transposing once serves both products.
	turned := m.turned.matrix(inputs, x.Rows())
	mat.Copy(turned, x.T())
	mat.MulAddLower(m.gram, 1, turned, x)
	mat.MulAdd(m.cross, 1, turned, y)
	m.count += n
}

// Count returns the number of samples added.
func (m *Moments[T]) Count() int { return m.count }

// Gram returns XᵀX, a sum and not a mean. It is a view, which the next Add
// spoils.
func (m *Moments[T]) Gram() *mat.Dense[T] {
	mat.MirrorLower(m.gram)
	return m.gram
}

// Cross returns a view of XᵀY.
func (m *Moments[T]) Cross() *mat.Dense[T] { return m.cross }

// MeanDiagonal returns the mean diagonal entry of XᵀX, the natural unit of λ.
func (m *Moments[T]) MeanDiagonal() float64 { return meanDiagonal(m.gram) }

func meanDiagonal[T mat.Float](a *mat.Dense[T]) float64 {
	var trace float64
	for i := range a.Rows() {
		trace += float64(a.At(i, i))
	}
	return trace / float64(max(1, a.Rows()))
}

// Ridge returns W = (XᵀX + λI)⁻¹·XᵀY, which is inputs×outputs. It leaves the
// moments as they are, so it can be called for several λ. It fails as the
// function [Ridge] does.
func (m *Moments[T]) Ridge(ctx context.Context, lambda float64) (*mat.Dense[T], error) {
	if err := checkProblem(m.count, lambda); err != nil {
		return nil, err
	}
	return solveNormal(ctx, m.gram, m.cross, lambda)
}

// Intercept returns the b = ȳ − x̄·W that goes with the weights w. It is zero
// unless the moments are centred.
func (m *Moments[T]) Intercept(w *mat.Dense[T]) []T {
	return intercept(m.meanX.mean, m.meanY.mean, w)
}

func intercept[T mat.Float](meanX, meanY []float64, w *mat.Dense[T]) []T {
	inputs, outputs := w.Dims()
	if inputs != len(meanX) || outputs != len(meanY) {
		panic(fmt.Sprintf("solve: weights are %d×%d, not %d×%d", inputs, outputs, len(meanX), len(meanY)))
	}
	fitted := make([]float64, outputs)
	for i, mean := range meanX {
		for j, v := range w.Row(i) {
			fitted[j] += mean * float64(v)
		}
	}
	b := make([]T, outputs)
	for j := range b {
		b[j] = T(meanY[j] - fitted[j])
	}
	return b
}

func checkProblem(samples int, lambda float64) error {
	if !(lambda >= 0) || math.IsInf(lambda, 1) {
		return fmt.Errorf("solve: ridge weight λ must be finite and not negative, not %g", lambda)
	}
	if samples == 0 {
		return errors.New("solve: ridge has no samples")
	}
	return nil
}

// A runningMean holds the column means of the blocks seen so far.
type runningMean[T mat.Float] struct {
	mean []float64
	rows scratch[T]
}

// centre folds the block x into the mean of the seen rows before it, and
// returns rows whose products add exactly what x adds to the moments about
// the common mean. They are x about its own mean, and one more for the shift δ
// between the two means: δ·√(seen·n / (seen+n)). The next call reuses them.
func (r *runningMean[T]) centre(x *mat.Dense[T], seen int) *mat.Dense[T] {
	n, cols := x.Dims()
	out := r.rows.matrix(n+1, cols)

	// Taking out the first row before summing keeps any offset out of the sums.
	const group = 64
	origin, sums := x.Row(0), mat.New[T]((n+group-1)/group, cols)
	par.Ranges(n, group, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			copy(out.Row(i), x.Row(i))
			mat.Axpy(out.Row(i), -1, origin)
			mat.Axpy(sums.Row(lo/group), 1, out.Row(i))
		}
	})
	rest := make([]T, cols) // x's mean is origin + rest
	for i := range sums.Rows() {
		mat.Axpy(rest, 1/T(n), sums.Row(i))
	}
	out.RowRange(0, n).EachRow(func(_ int, row []T) { mat.Axpy(row, -1, rest) })

	share := float64(n) / float64(seen+n)
	for j := range r.mean {
		shift := float64(origin[j]) - r.mean[j] + float64(rest[j])
		r.mean[j] += share * shift
		out.Set(n, j, T(shift*math.Sqrt(share*float64(seen))))
	}
	return out
}

// A scratch is memory that one block after another reuses.
type scratch[T mat.Float] []T

func (s *scratch[T]) matrix(rows, cols int) *mat.Dense[T] {
	if len(*s) < rows*cols {
		*s = mat.New[T](rows, cols).Values()
	}
	return mat.FromSlice(rows, cols, (*s)[:rows*cols])
}
