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
	return share{distance(p.Targets, project(w, x), p.Active), energy(p.Targets.Values())}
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
// mean squared norm of W's columns.
func onSupport(damping float64, steps int) RecoveryMethod {
	return func(_ context.Context, w Linear) (Solver, error) {
		_, n := w.Dims()
		mu := float32(damping * energy(weights(w)) / float64(n))
		return func(_ context.Context, p Problem) (*Matrix, error) { return p.conjugateGradients(w, mu, steps), nil }, nil
	}
}

// conjugateGradients takes steps from x = 0. Each sample has a support, and so a
// problem, of its own, but one product serves them all. The first step is along
// Wᵀy, as in backpropagation; later ones correct for the overlap of W's columns.
func (p Problem) conjugateGradients(w Linear, mu float32, steps int) *Matrix {
	quotient := func(a, b float32) float32 { return float32(ratio(float64(a), float64(b))) }
	gradient := p.tmp.backProject(w, p.Targets)
	x, direction := p.tmp.matrix(gradient.Dims()), p.tmp.matrix(gradient.Dims())
	image, back := p.tmp.matrix(p.Targets.Dims()), p.tmp.matrix(gradient.Dims())
	slopes, lengths := make([]float32, x.Rows()), make([]float32, x.Rows())
	gradient.EachRow(func(i int, g []float32) {
		mat.Mask(g, p.Below.Row(i))
		clear(x.Row(i))
		copy(direction.Row(i), g)
		slopes[i] = mat.Dot(g, g)
	})
	for step := 1; ; step++ {
		w.Project(image, direction)
		keepSupport(image, p.Active)
		direction.EachRow(func(i int, d []float32) { // go to the lowest point along the direction
			lengths[i] = quotient(slopes[i], mat.Dot(image.Row(i), image.Row(i))+mu*mat.Dot(d, d))
			mat.Axpy(x.Row(i), lengths[i], d)
		})
		if step >= steps {
			return x
		}
		w.BackProject(back, image)
		direction.EachRow(func(i int, d []float32) { // turn, so as not to spoil the steps before
			g := gradient.Row(i)
			mat.Mask(back.Row(i), p.Below.Row(i))
			mat.Axpy(g, -lengths[i], back.Row(i))
			mat.Axpy(g, -lengths[i]*mu, d)
			slope := mat.Dot(g, g)
			mat.Scale(d, quotient(slope, slopes[i]))
			mat.Axpy(d, 1, g)
			slopes[i] = slope
		})
	}
}
