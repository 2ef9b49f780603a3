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
// The first line is nearly all the work. One kernel fuses it with the last and
// with the search for the next pivot, and pool.go speeds it up when V is large.

import (
	"context"
	"math"
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/sparse"
)

// A pursuit is one goroutine's working memory for OMP. Column j of V and c is
// atom j, until the pool moves columns together to leave out the closed ones.
type pursuit[T mat.Float] struct {
	*Dictionary[T]
	k        int
	recent   *mat.Dense[T] // the latest rows of V, in a ring
	rowOf    []int32       // by step: its row in that ring
	weights  *mat.Dense[T] // row t holds −V[s][j]/d[s] for s < t: it is −L
	d, z, x  []T           // by step
	chosen   []int32       // by step: its atom
	c        []T           // by column
	atom     []int32       // by column
	closed   []bool        // by column: chosen, or in the span of the chosen
	residual []T
	step     kernel.Elimination[T]
	pool     pool[T]
}

func newPursuit[T mat.Float](d *Dictionary[T], k int) *pursuit[T] {
	n, length := d.atoms.Dims()
	p := &pursuit[T]{
		Dictionary: d, k: k, rowOf: make([]int32, k), weights: mat.New[T](k, k),
		d: make([]T, k), z: make([]T, k), x: make([]T, k),
		atom: make([]int32, n), closed: make([]bool, n), residual: make([]T, length),
		pool: newPool[T](k, n),
	}
	// The padding keeps rows whose length is a power of two from meeting in the cache.
	rows := min(k, max(p.pool.from, maxAge+1))
	p.recent = mat.New[T](rows, (n+63)&^63|64).Slice(0, rows, 0, n)
	p.step.M, p.step.MRow = p.recent.Raw()
	for t := range p.rowOf {
		p.rowOf[t] = int32(t % rows)
	}
	p.resetColumns()
	return p
}

// v returns row t of V, which must be recent.
func (p *pursuit[T]) v(t int) []T { return p.recent.Row(int(p.rowOf[t]))[:len(p.c)] }

// pursue codes a block by OMP.
func (d *Dictionary[T]) pursue(ctx context.Context, b *block[T], o Options) (*sparse.CSR[T], error) {
	if b.pursuit == nil || b.pursuit.k != o.K {
		b.pursuit = newPursuit(d, o.K)
	}
	p, rows := b.pursuit, len(b.scales)
	starts, atoms, values := make([]int, rows+1), make([]int32, 0, rows*o.K), make([]T, 0, rows*o.K)
	mat.Mul(b.codes, b.signals, d.columns) // the correlations, until a code replaces them
	for i, scale := range b.scales {
		code := b.codes.Row(i)
		if err := p.choose(ctx, b.signals.Row(i), code, o.Tolerance/scale); err != nil {
			return nil, err
		}
		for t, weight := range p.solve(p.z) {
			code[p.chosen[t]] = weight
		}
		slices.Sort(p.chosen)
		for _, j := range p.chosen {
			atoms, values = append(atoms, j), append(values, code[j])
		}
		starts[i+1] = len(atoms)
	}
	// Copies free the room that short codes did not use.
	return sparse.New(rows, len(d.norms), starts, slices.Clone(atoms), slices.Clone(values))
}

// choose runs OMP on a signal, and overwrites its correlations c.
func (p *pursuit[T]) choose(ctx context.Context, signal, c []T, tolerance float64) error {
	if len(p.chosen) >= p.pool.from {
		p.resetColumns()
	}
	p.c, p.chosen = c, p.chosen[:0]
	clear(p.closed)
	norm, epsilon := float64(mat.Norm(signal)), float64(mat.Epsilon[T]())
	noise := T(4 * epsilon * norm)
	// The residual's energy is tracked by subtraction, which cancels. So it only
	// says when to measure the residual itself.
	energy, near := norm*norm, tolerance*tolerance+math.Sqrt(epsilon)*norm*norm
	j, top := argMaxAbs(p.c)
	for try := 1; top > noise; try++ {
		t := len(p.chosen)
		if try%16 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if tolerance > 0 && energy <= near && p.residualNorm(signal) <= tolerance {
			break
		}
		if p.closed[j] || !p.prepare(t, j) {
			p.c[j], p.closed[j] = 0, true
			j, top = argMaxAbs(p.c)
			continue
		}
		p.z[t] = p.c[j] / p.d[t]
		energy -= float64(p.z[t] * p.c[j])
		p.chosen, p.closed[j] = append(p.chosen, p.atom[j]), true
		if t+1 == p.k {
			break
		}
		p.step.Alpha = -p.z[t]
		j, top = p.step.Run()
		if t >= p.pool.from && p.dropClosed() {
			j, top = argMaxAbs(p.c)
		}
	}
	return nil
}

// prepare computes d[t] for column j and sets up the step that computes V[t].
// It reports whether the column's atom adds a direction to those chosen.
func (p *pursuit[T]) prepare(t, j int) bool {
	weights := p.weights.Row(t)[:t]
	start, done := p.gram.Row(j), 0 // V[t] after this many terms of its sum
	if t >= p.pool.from {
		start, done = p.takePooled(weights, j)
	}
	e, d := &p.step, start[j]
	for s := done; s < t; s++ {
		v := e.M[int(p.rowOf[s])*e.MRow+j]
		weights[s] = -v / p.d[s]
		d += weights[s] * v
	}
	p.d[t] = d
	e.Y, e.Start, e.C, e.Rows, e.Weights = p.v(t), start, p.c, p.rowOf[done:t], weights[done:]
	return p.sound(d, weights)
}

// sound reports whether a pivot stands clear of its rounding error. That error
// grows with the atom's weights a on the chosen ones, and an atom accepted
// within it would spoil every later step. Only small pivots are worth the check.
func (p *pursuit[T]) sound(d T, weights []T) bool {
	unit := 8 * mat.Epsilon[T]()
	if d > 0 && d*d*d*d > unit {
		return true
	}
	a := p.solve(weights)
	return d > unit*T(math.Sqrt(float64(1+len(a))))*(1+mat.Dot(a, a))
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
