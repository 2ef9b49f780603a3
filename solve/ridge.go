package solve

import (
	"context"
	"fmt"

	"github.com/cstp/cstp/mat"
)

// Ridge returns the W that minimises |x·W − y|² + λ|W|², where x is
// samples×inputs and y is samples×outputs. It solves the normal equations in
// the smaller of samples and inputs, so with λ = 0 and fewer samples than
// inputs it gives the exact fit of least norm.
//
// W's relative error is about ε times the condition number of XᵀX + λI, so
// nearly dependent inputs with a tiny λ call for float64.
//
// λ is never changed: if it is too small to make those equations positive
// definite in T, the error wraps a [*PivotError]. NaN or Inf in the data is an
// error too.
func Ridge[T mat.Float](ctx context.Context, x, y *mat.Dense[T], lambda float64) (*mat.Dense[T], error) {
	w, _, err := ridge(ctx, x, y, lambda, false)
	return w, err
}

// RidgeIntercept is [Ridge] for y ≈ x·W + b, with no penalty on b.
func RidgeIntercept[T mat.Float](ctx context.Context, x, y *mat.Dense[T], lambda float64) (w *mat.Dense[T], b []T, err error) {
	return ridge(ctx, x, y, lambda, true)
}

func ridge[T mat.Float](ctx context.Context, x, y *mat.Dense[T], lambda float64, centred bool) (w *mat.Dense[T], b []T, err error) {
	samples, inputs := x.Dims()
	if y.Rows() != samples {
		panic(fmt.Sprintf("solve: samples are %d×%d but targets are %d×%d", samples, inputs, y.Rows(), y.Cols()))
	}
	if err := checkProblem(samples, lambda); err != nil {
		return nil, nil, err
	}
	fit := ridgeTall[T]
	if samples < inputs {
		fit = ridgeWide[T]
	}
	if w, b, err = fit(ctx, x, y, lambda, centred); err == nil || ctx.Err() != nil {
		return w, b, err
	}
	// NaN and Inf always spoil the fit, so only a failed one pays for the search.
	if cause := mat.CheckFinite(x); cause != nil {
		return nil, nil, fmt.Errorf("solve: ridge samples: %w", cause)
	}
	if cause := mat.CheckFinite(y); cause != nil {
		return nil, nil, fmt.Errorf("solve: ridge targets: %w", cause)
	}
	return nil, nil, err
}

// ridgeTall computes W = (XᵀX + λI)⁻¹·XᵀY.
func ridgeTall[T mat.Float](ctx context.Context, x, y *mat.Dense[T], lambda float64, centred bool) (*mat.Dense[T], []T, error) {
	m := NewMoments[T](x.Cols(), y.Cols())
	m.centred = centred
	// Blocks are long enough for fast products, and short enough to notice a
	// cancellation. With centring's extra row, they fill whole blocks of the product.
	const work = 1 << 33
	width := int64(x.Cols() + y.Cols())
	size := int(min(max(work/(width*width+1), 255), 1279))
	for lo := 0; lo < x.Rows() && ctx.Err() == nil; lo += size {
		hi := min(x.Rows(), lo+size)
		m.Add(x.RowRange(lo, hi), y.RowRange(lo, hi))
	}
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	w, err := m.Ridge(ctx, lambda)
	if err != nil {
		return nil, nil, err
	}
	return w, m.Intercept(w), nil
}

// ridgeWide computes the same W as Xᵀ·(XXᵀ + λI)⁻¹·Y.
func ridgeWide[T mat.Float](ctx context.Context, x, y *mat.Dense[T], lambda float64, centred bool) (*mat.Dense[T], []T, error) {
	samples, inputs := x.Dims()
	meanX := runningMean[T]{mean: make([]float64, inputs)}
	meanY := runningMean[T]{mean: make([]float64, y.Cols())}
	if centred {
		x, y = meanX.centre(x, 0).RowRange(0, samples), meanY.centre(y, 0).RowRange(0, samples)
	}
	gram, err := mat.SymProductContext(ctx, x, x.T())
	if err != nil {
		return nil, nil, err
	}
	if centred {
		liftConstant(gram)
	}
	dual, err := solveNormal(ctx, gram, y, lambda)
	if err != nil {
		return nil, nil, err
	}
	w, err := mat.ProductContext(ctx, x.T(), dual)
	if err != nil {
		return nil, nil, err
	}
	return w, intercept(meanX.mean, meanY.mean, w), nil
}

// liftConstant adds a constant to the lower triangle of a centred XXᵀ. Centring
// makes it singular along (1, …, 1), where the centred Y has no part, so
// raising that eigenvalue to the mean one leaves the solution as it is.
func liftConstant[T mat.Float](gram *mat.Dense[T]) {
	n := gram.Rows()
	lift := T(meanDiagonal(gram) / float64(n))
	for i := range n {
		row := gram.Row(i)[:i+1]
		for j := range row {
			row[j] += lift
		}
	}
}

// solveNormal returns (gram + λI)⁻¹·rhs.
func solveNormal[T mat.Float](ctx context.Context, gram, rhs *mat.Dense[T], lambda float64) (*mat.Dense[T], error) {
	f, err := CholeskyShifted(ctx, gram, lambda)
	if err != nil {
		return nil, fmt.Errorf("%w (ridge with λ = %g)", err, lambda)
	}
	w := mat.New[T](rhs.Dims())
	if err := f.SolveContext(ctx, w, rhs); err != nil {
		return nil, err
	}
	if err := mat.CheckFinite(w); err != nil {
		return nil, fmt.Errorf("solve: ridge solution with λ = %g: %w", lambda, err)
	}
	return w, nil
}
