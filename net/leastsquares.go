package net

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// leastSquares is many problems min |y − A·x|² + μ|x|², each with an A of its
// own, whose products are taken all at once. A vector is given by a function
// that returns problem i's part of it.
type leastSquares struct {
	problems  int
	mu        float32
	x         func(i int) []float32 // the result
	gradient  func(i int) []float32 // holds Aᵀy at the start
	direction func(i int) []float32
	back      func(i int) []float32

	apply     func(energies []float32) // computes A·direction, and each part's squared norm
	applyBack func()                   // sets back = Aᵀ·A·direction
}

// solve takes conjugate-gradient steps from zero.
func (s leastSquares) solve(steps int) {
	slopes, sizes := make([]float32, s.problems), make([]float32, s.problems)
	each := func(body func(i int)) {
		par.Ranges(s.problems, 16, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				body(i)
			}
		})
	}
	quotient := func(a, b float32) float32 { return float32(ratio(float64(a), float64(b))) }
	each(func(i int) {
		g := s.gradient(i)
		clear(s.x(i))
		copy(s.direction(i), g)
		slopes[i] = mat.Dot(g, g)
	})
	for step := 1; ; step++ {
		s.apply(sizes)
		each(func(i int) { // go to the lowest point along the direction
			p := s.direction(i)
			sizes[i] = quotient(slopes[i], sizes[i]+s.mu*mat.Dot(p, p))
			mat.Axpy(s.x(i), sizes[i], p)
		})
		if step >= steps {
			return
		}
		s.applyBack()
		each(func(i int) { // turn, so as not to spoil the directions before
			g, p := s.gradient(i), s.direction(i)
			mat.Axpy(g, -sizes[i], s.back(i))
			mat.Axpy(g, -sizes[i]*s.mu, p)
			slope := mat.Dot(g, g)
			mat.Scale(p, quotient(slope, slopes[i]))
			mat.Axpy(p, 1, g)
			slopes[i] = slope
		})
	}
}
