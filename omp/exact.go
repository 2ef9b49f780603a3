package omp

// OMP is a pivoted LDLᵀ factorisation of the Gram matrix G, whose pivot is the
// atom most correlated with the residual. Step t, on choosing atom j, computes
//
//	V[t] = G[j] − Σₛ V[s][j]/d[s] · V[s]    (s < t)
//	d[t] = V[t][j]
//	z[t] = c[j]/d[t]
//	c    = c − z[t]·V[t]
//
// Let q be the part of atom j at right angles to the atoms chosen before. Then
// V[t] holds every atom's product with q, d[t] is |q|², and z[t] is the signal's
// weight on q. So c stays the atoms' correlations with the residual, which is
// never formed. One triangular solve at the end turns z into weights on the atoms.
//
// The first line is nearly all the work. pool.go speeds it up when V is large.

import (
	"context"
	"math"

	"github.com/cstp/cstp/mat"
)

// A pursuit is one goroutine's working memory for OMP.
type pursuit[T mat.Float] struct {
	*Dictionary[T]
	k        int
	v        *mat.Dense[T] // k × atoms
	weights  *mat.Dense[T] // row t holds −V[s][j]/d[s] for s < t: it is −L
	d, z, x  []T
	c        []T
	residual []T
	chosen   []int32 // in order
	closed   []bool  // by atom: chosen, or in the span of the chosen
	steps    []int32 // 0, 1, 2, …
	pool     *pool[T]
}

func newPursuit[T mat.Float](d *Dictionary[T], k int) *pursuit[T] {
	n, length := d.atoms.Dims()
	p := &pursuit[T]{
		Dictionary: d, k: k, v: mat.New[T](k, n), weights: mat.New[T](k, k),
		d: make([]T, k), z: make([]T, k), x: make([]T, k), c: make([]T, n), residual: make([]T, length),
		closed: make([]bool, n), steps: make([]int32, k), pool: newPool[T](k, n),
	}
	for t := range p.steps {
		p.steps[t] = int32(t)
	}
	return p
}

// pursue codes a block by OMP.
func (d *Dictionary[T]) pursue(ctx context.Context, b *block[T], o Options) error {
	p, _ := d.pursuits.Get().(*pursuit[T])
	if p == nil || p.k != o.K {
		p = newPursuit(d, o.K)
	}
	defer d.pursuits.Put(p)
	mat.Mul(b.codes, b.signals, d.columns) // the correlations, until a code replaces them
	for i, scale := range b.scales {
		code := b.codes.Row(i)
		copy(p.c, code)
		if err := p.choose(ctx, b.signals.Row(i), o.Tolerance/scale); err != nil {
			return err
		}
		clear(code)
		for t, weight := range p.solve(p.z) {
			code[p.chosen[t]] = weight
		}
	}
	return nil
}

// choose runs OMP on a signal whose correlations are in p.c.
func (p *pursuit[T]) choose(ctx context.Context, signal []T, tolerance float64) error {
	p.chosen = p.chosen[:0]
	clear(p.closed)
	p.pool.reset()
	norm, epsilon := float64(mat.Norm(signal)), float64(mat.Epsilon[T]())
	noise := T(4 * epsilon * norm)
	// The residual's energy is tracked by subtraction, which cancels. So it only
	// says when to measure the residual itself.
	energy, near := norm*norm, tolerance*tolerance+math.Sqrt(epsilon)*norm*norm
	for len(p.chosen) < p.k {
		if err := ctx.Err(); err != nil {
			return err
		}
		if tolerance > 0 && energy <= near && p.residualNorm(signal) <= tolerance {
			break
		}
		j, top := argMaxAbs(p.c)
		if !(top > noise) {
			break
		}
		if t := len(p.chosen); !p.closed[j] && p.eliminate(t, j) {
			p.z[t] = p.c[j] / p.d[t]
			energy -= float64(p.z[t] * p.c[j])
			mat.Axpy(p.c, -p.z[t], p.v.Row(t))
			p.pool.record(t, p.v.Row(t))
			p.chosen = append(p.chosen, int32(j))
		}
		p.c[j], p.closed[j] = 0, true
	}
	return nil
}

// eliminate computes V[t] and d[t] for atom j, and reports whether the atom adds
// a direction to those chosen.
func (p *pursuit[T]) eliminate(t, j int) bool {
	row, weights := p.v.Row(t), p.weights.Row(t)[:t]
	done := 0 // terms of the sum that row has already
	if p.pool.pays(t) {
		done = p.pool.take(row, weights, j, p)
	} else {
		copy(row, p.gram.Row(j))
	}
	for s := done; s < t; s++ {
		weights[s] = -p.v.At(s, j) / p.d[s]
	}
	mat.AddRows(row, p.v, p.steps[done:t], weights[done:])
	p.d[t] = row[j]

	epsilon := mat.Epsilon[T]()
	if p.d[t] > T(math.Sqrt(float64(epsilon))) {
		return true
	}
	// The rounding error in d grows with the atom's weights on the chosen ones.
	a := p.solve(weights)
	return p.d[t] > 16*epsilon*(1+mat.Dot(a, a))
}

// solve returns L⁻ᵀz, the weights on the chosen atoms, in p.x.
func (p *pursuit[T]) solve(z []T) []T {
	x := p.x[:len(p.chosen)]
	copy(x, z)
	for t := len(x) - 1; t > 0; t-- {
		mat.Axpy(x[:t], x[t], p.weights.Row(t)[:t])
	}
	return x
}

func (p *pursuit[T]) residualNorm(signal []T) float64 {
	copy(p.residual, signal)
	mat.Scale(p.residual, -1)
	mat.AddRows(p.residual, p.atoms, p.chosen, p.solve(p.z))
	return float64(mat.Norm(p.residual))
}

// argMaxAbs returns the first place of the largest magnitude in x, and that magnitude.
func argMaxAbs[T mat.Float](x []T) (at int, top T) {
	const span = 128 // the vector unit finds the span, and a scan the place in it
	for lo := 0; lo < len(x); lo += span {
		if m := mat.MaxAbs(x[lo:min(len(x), lo+span)]); m > top {
			at, top = lo, m
		}
	}
	for i, v := range x[at:] {
		if v == top || v == -top {
			return at + i, top
		}
	}
	return 0, 0
}
