package svd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cstp/cstp/mat"
)

func bothTypes(t *testing.T, single, double func(*testing.T)) {
	t.Run("float32", single)
	t.Run("float64", double)
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func fill[T mat.Float](m, n int, entry func(i, j int) float64) *mat.Dense[T] {
	a := mat.New[T](m, n)
	for i := range m {
		for j := range n {
			a.Set(i, j, T(entry(i, j)))
		}
	}
	return a
}

func gaussian[T mat.Float](seed uint64, m, n int) *mat.Dense[T] {
	random := rand.New(rand.NewPCG(seed, 0))
	return fill[T](m, n, func(_, _ int) float64 { return random.NormFloat64() })
}

func convert[To, From mat.Float](a *mat.Dense[From]) *mat.Dense[To] {
	c := mat.New[To](a.Dims())
	mat.Convert(c, a)
	return c
}

func wider[T mat.Float](a *mat.Dense[T]) *mat.Dense[float64] { return convert[float64](a) }

// gramSchmidt returns k random orthonormal rows of length n, without the code under test.
func gramSchmidt(seed uint64, k, n int) *mat.Dense[float64] {
	q := gaussian[float64](seed, k, n)
	for i := range k {
		for j := range 2 * i {
			mat.Axpy(q.Row(i), -mat.Dot(q.Row(i), q.Row(j%i)), q.Row(j%i))
		}
		mat.Scale(q.Row(i), 1/mat.Norm(q.Row(i)))
	}
	return q
}

// planted returns an m×n matrix whose singular values fall geometrically from 1
// to least, with those values and its polar factor.
func planted[T mat.Float](m, n int, least float64) (a *mat.Dense[T], s []float64, polar *mat.Dense[float64]) {
	k := min(m, n)
	u, v := gramSchmidt(1, k, m), gramSchmidt(2, k, n)
	polar = mat.Product(u.T(), v)
	for i := range k {
		s = append(s, math.Pow(least, float64(i)/float64(max(1, k-1))))
		mat.Scale(v.Row(i), s[i])
	}
	return convert[T](mat.Product(u.T(), v)), s, polar
}

// awkward returns m×n matrices of the kinds that break decompositions.
func awkward[T mat.Float](m, n int) map[string]*mat.Dense[T] {
	g := gaussian[float64](3, m, n)
	ill, _, _ := planted[T](m, n, 1e-20)
	entries := map[string]func(i, j int) float64{
		"gaussian":      g.At,
		"zero":          func(i, j int) float64 { return 0 },
		"ones":          func(i, j int) float64 { return 1 },
		"hilbert":       func(i, j int) float64 { return 1 / float64(i+j+1) },
		"equal columns": func(i, j int) float64 { return g.At(i, j/2) },
		"equal rows":    func(i, j int) float64 { return g.At(i/2, j) },
		"zero lines":    func(i, j int) float64 { return g.At(i, j) * float64(i%3*(j%4)) },
		"identity":      func(i, j int) float64 { return float64(max(0, 1-(i-j)*(i-j))) },
		"shift":         func(i, j int) float64 { return float64(max(0, 1-(i+1-j)*(i+1-j))) },
		"triangle":      func(i, j int) float64 { return float64(max(-1, min(0, i-j)) + max(0, 1-(i-j)*(i-j))) },
		"underflowing":  func(i, j int) float64 { return math.Ldexp(g.At(i, j), -6*(i+j)) },
		"offset":        func(i, j int) float64 { return 1000 + g.At(i, j) },
	}
	all := map[string]*mat.Dense[T]{"ill-conditioned": ill}
	for name, entry := range entries {
		all[name] = fill[T](m, n, entry)
	}
	return all
}

// gap returns the Frobenius norm of a − b.
func gap(a, b *mat.Dense[float64]) float64 {
	difference := a.Clone()
	add(difference, -1, b)
	return frobenius(difference)
}

func atMost(t *testing.T, what string, got, limit float64) {
	t.Helper()
	if !(got <= limit) {
		t.Errorf("%s is %.3g, above %.3g", what, got, limit)
	}
}

// slack is the error allowed relative to a matrix's norm: a small multiple of n·ε.
func slack[T mat.Float](a *mat.Dense[T]) float64 {
	return 2 * float64(max(a.Rows(), a.Cols(), 4)) * epsilon[T]()
}

// checkOrthonormal checks the columns of q, or its rows if it is wide.
func checkOrthonormal[T mat.Float](t *testing.T, name string, q *mat.Dense[T]) {
	t.Helper()
	w := wider(q)
	if w.Rows() < w.Cols() {
		w = w.T().Clone()
	}
	atMost(t, name+": |QᵀQ − I|", gap(mat.Product(w.T(), w), mat.Identity[float64](w.Cols())), 2*slack(q))
}
