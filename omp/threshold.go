package omp

// The thresholding methods descend on |W⁺(u − Wz)|², whose downhill direction is
//
//	g = W⁺u − P·z,  where P = W⁺W.
//
// P projects onto the row space of W, so a step of 1 never goes uphill, however
// the atoms are conditioned. W⁺ is slightly damped, to exist at any rank.

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
)

const (
	defaultSteps = 5
	refitSteps   = 3    // of conjugate gradients, in each step of HTP
	damping      = 1e-3 // of W⁺, as a share of the mean squared singular value
)

// inverse holds W⁺ and P as right factors, since signals are rows.
type inverse[T mat.Float] struct{ pseudo, projector *mat.Packed[T] }

// invert sets d.inverse, unless an earlier call has.
func (d *Dictionary[T]) invert(ctx context.Context) error {
	select {
	case d.inverting <- struct{}{}:
		defer func() { <-d.inverting }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if d.inverse != nil {
		return nil
	}
	pseudo, err := d.pseudoInverse(ctx)
	if err != nil {
		return fmt.Errorf("omp: inverting the atoms: %w", err)
	}
	projector, err := mat.SymProductContext(ctx, pseudo, d.atoms.T())
	if err != nil {
		return err
	}
	d.inverse = &inverse[T]{mat.Pack(pseudo.T()), mat.Pack(projector)}
	return nil
}

// pseudoInverse returns (WᵀW + λI)⁻¹Wᵀ = Wᵀ(WWᵀ + λI)⁻¹, from the smaller system.
func (d *Dictionary[T]) pseudoInverse(ctx context.Context) (_ *mat.Dense[T], err error) {
	n, length := d.atoms.Dims()
	gram, x := d.gram, d.atoms.Clone()
	if length < n {
		x = x.T().Clone()
		if gram, err = mat.SymProductContext(ctx, x, x.T()); err != nil {
			return nil, err
		}
	}
	// Either Gram matrix has a trace of at most n, which bounds its rounding error.
	lambda := float64(n) * max(damping/float64(gram.Rows()), 8*float64(mat.Epsilon[T]()))
	factor, err := solve.CholeskyShifted(ctx, gram, lambda)
	if err != nil {
		return nil, err
	}
	if err := factor.SolveContext(ctx, x, x); err != nil {
		return nil, err
	}
	if length < n {
		x = x.T().Clone()
	}
	return x, nil
}

// threshold codes a block by IHT or HTP.
func (d *Dictionary[T]) threshold(ctx context.Context, b *block[T], o Options) (*sparse.CSR[T], error) {
	z, target := b.codes, mat.Product(b.signals, d.inverse.pseudo)
	g := target.Clone()
	if !b.warm {
		z.Zero()
	}
	stale := b.warm // whether g is not yet that of z
	update := func() {
		mat.Copy(g, target)
		mat.MulAdd(g, -1, z, d.inverse.projector)
	}
	for range cmp.Or(o.Steps, defaultSteps) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if stale {
			update()
		}
		if mat.CheckFinite(g) != nil {
			return nil, fmt.Errorf("omp: signals %d to %d: a start is too large for its signal", b.first, b.first+z.Rows()-1)
		}
		z.EachRow(func(i int, code []T) {
			mat.Axpy(code, 1, g.Row(i))
			mat.TopKAbs(code, o.K)
		})
		if stale = o.Method == IHT; !stale {
			update()
			d.refit(z, g)
		}
	}
	return sparse.FromDense(z), nil
}

// refit improves the non-zero weights in each row of z by conjugate gradients,
// and keeps g up to date.
func (d *Dictionary[T]) refit(z, g *mat.Dense[T]) {
	rows, n := z.Dims()
	support, direction, change := z.Clone(), mat.New[T](rows, n), mat.New[T](rows, n)
	slope, slopes := make([]T, n), make([]T, rows) // g on the support; its squared norms
	for range refitSteps {
		for i, previous := range slopes {
			copy(slope, g.Row(i))
			mat.Mask(slope, support.Row(i))
			slopes[i] = mat.Dot(slope, slope)
			if previous > 0 {
				mat.Axpy(slope, slopes[i]/previous, direction.Row(i))
			}
			copy(direction.Row(i), slope)
		}
		mat.Mul(change, direction, d.inverse.projector)
		for i := range slopes {
			// Along a flat direction, the step would be rounding error magnified.
			along := direction.Row(i)
			if curvature := mat.Dot(along, change.Row(i)); curvature > damping*mat.Dot(along, along) {
				mat.Axpy(z.Row(i), slopes[i]/curvature, along)
				mat.Axpy(g.Row(i), -slopes[i]/curvature, change.Row(i))
			} else {
				slopes[i] = 0
			}
		}
	}
}
