package net

import (
	"context"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/omp"
)

// A Problem is eq. 4 for a block of samples: for each row y of Targets, find a
// sparse x that minimises |y − W·x|.
type Problem struct {
	Targets *Matrix
	K       int     // the most entries that a pursuit should use
	Below   *Matrix // the forward activation that x is a target, or a correction, for
	Active  *Matrix // if not nil, only the entries of y count where this is not zero

	tmp *arena
}

// A Solver returns the x of each row. Training may change the result.
type Solver func(ctx context.Context, p Problem) (*Matrix, error)

// A RecoveryMethod prepares a Solver for one projection. The paper's recipe
// calls it once for each layer and pass, and the iterated one for every batch.
type RecoveryMethod func(ctx context.Context, w Linear) (Solver, error)

// residual returns |y − W·x|² and |y|².
func (p Problem) residual(w Linear, x *Matrix) share {
	return share{distance(p.Targets, project(w, x), p.Active), energy(values(p.Targets))}
}

func (c *Config) recoveryMethod() RecoveryMethod {
	switch c.Recovery {
	case RecoveryCustom:
		return c.Method
	case RecoveryOMP:
		return pursuit(omp.Exact, 0)
	case RecoveryHTP:
		return pursuit(omp.HTP, c.Steps)
	case RecoveryIHT:
		return pursuit(omp.IHT, c.Steps)
	case RecoveryTranspose:
		return onSupport(c.Mu, 1)
	}
	return onSupport(c.Mu, c.Steps)
}

// pursuit searches for the support of x, with the columns of W as atoms.
func pursuit(method omp.Method, steps int) RecoveryMethod {
	return func(ctx context.Context, w Linear) (Solver, error) {
		atoms, err := omp.NewDictionary(ctx, w.Dense().T().Clone())
		return func(ctx context.Context, p Problem) (*Matrix, error) {
			codes, err := atoms.Encode(ctx, p.Targets, omp.Options{K: p.K, Method: method, Steps: steps})
			if err != nil {
				return nil, err
			}
			return codes.Dense(), nil
		}, err
	}
}

// onSupport takes the support from the forward pass, which leaves the damped
// least-squares problem min |y − W·x|² + μ|x|² on it. μ is damping times the
// mean squared norm of W's columns. The first step of the solver is along Wᵀy,
// as in backpropagation; later steps correct for the overlap of the columns.
func onSupport(damping float64, steps int) RecoveryMethod {
	return func(_ context.Context, w Linear) (Solver, error) {
		_, n := w.Dims()
		mu := damping * energy(weights(w)) / float64(n)
		return func(_ context.Context, p Problem) (*Matrix, error) {
			samples := p.Targets.Rows()
			x, direction := p.tmp.matrix(samples, n), p.tmp.matrix(samples, n)
			image, back := p.tmp.matrix(p.Targets.Dims()), p.tmp.matrix(samples, n)
			gradient := p.tmp.backProject(w, p.Targets)
			keepSupport(gradient, p.Below)
			leastSquares{
				problems: samples, mu: float32(mu),
				x: x.Row, gradient: gradient.Row, direction: direction.Row, back: back.Row,
				apply: func(energies []float32) {
					w.Project(image, direction)
					keepSupport(image, p.Active)
					image.EachRow(func(i int, row []float32) { energies[i] = mat.Dot(row, row) })
				},
				applyBack: func() {
					w.BackProject(back, image)
					keepSupport(back, p.Below)
				},
			}.solve(steps)
			return x, nil
		}, nil
	}
}
