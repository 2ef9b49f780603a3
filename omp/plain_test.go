package omp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// A trace records each step of OMP.
type trace struct {
	order     []int32   // the atom chosen
	residuals []float64 // the norm left
	leads     []float64 // over the runner-up, as a share of the signal's norm
}

// plainOMP is the textbook algorithm, on the residual itself and in float64.
func plainOMP(atoms *mat.Dense[float64], signal []float64, k int) (t trace) {
	residual := slices.Clone(signal)
	var basis [][]float64 // orthonormal, spanning the chosen atoms
	for range k {
		scores := make([]float64, atoms.Rows())
		for j := range scores {
			scores[j] = math.Abs(mat.Dot(atoms.Row(j), residual)) / mat.Norm(atoms.Row(j))
		}
		top := slices.Max(scores)
		best := slices.Index(scores, top)
		scores[best] = 0

		q := slices.Clone(atoms.Row(best))
		for _, b := range slices.Concat(basis, basis) { // Gram–Schmidt, twice over
			mat.Axpy(q, -mat.Dot(q, b), b)
		}
		mat.Scale(q, 1/mat.Norm(q))
		basis = append(basis, q)
		mat.Axpy(residual, -mat.Dot(residual, q), q)

		t.order = append(t.order, int32(best))
		t.residuals = append(t.residuals, mat.Norm(residual))
		t.leads = append(t.leads, (top-slices.Max(scores))/mat.Norm(signal))
	}
	return t
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func gaussian[T mat.Float](rng *rand.Rand, rows, cols int) *mat.Dense[T] {
	data := make([]T, rows*cols)
	for i := range data {
		data[i] = T(rng.NormFloat64())
	}
	return mat.FromSlice(rows, cols, data)
}

// planted returns codes of k weights each, with magnitudes from 1 to 2.
func planted[T mat.Float](rng *rand.Rand, rows, cols, k int) *mat.Dense[T] {
	codes := mat.New[T](rows, cols)
	for i := range rows {
		for _, j := range rng.Perm(cols)[:k] {
			codes.Set(i, j, T(math.Copysign(1+rng.Float64(), rng.NormFloat64())))
		}
	}
	return codes
}

func fromRows[T mat.Float](rows ...[]T) *mat.Dense[T] {
	return mat.FromSlice(len(rows), len(rows[0]), slices.Concat(rows...))
}

func as[To, From mat.Float](m *mat.Dense[From]) *mat.Dense[To] {
	converted := mat.New[To](m.Dims())
	mat.Convert(converted, m)
	return converted
}

func dictionary[T mat.Float](t testing.TB, atoms *mat.Dense[T]) *Dictionary[T] {
	t.Helper()
	d, err := NewDictionary(t.Context(), atoms)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func encode[T mat.Float](t testing.TB, d *Dictionary[T], signals *mat.Dense[T], o Options) *sparse.CSR[T] {
	t.Helper()
	codes, err := d.Encode(t.Context(), signals, o)
	if err != nil {
		t.Fatal(err)
	}
	return codes
}

// residuals returns the norm of each row of signals − codes·atoms.
func residuals[T mat.Float](atoms, signals *mat.Dense[T], codes *sparse.CSR[T]) []float64 {
	r := as[float64](signals)
	mat.MulAdd(r, -1, as[float64](codes.Dense()), as[float64](atoms))
	norms := make([]float64, r.Rows())
	for i := range norms {
		norms[i] = mat.Norm(r.Row(i))
	}
	return norms
}

// distance returns the largest difference between elements, or NaN if there is one.
func distance[T mat.Float](a, b *mat.Dense[T]) (worst float64) {
	for i := range a.Rows() {
		for j, v := range a.Row(i) {
			worst = max(worst, math.Abs(float64(v-b.At(i, j))))
		}
	}
	return worst
}
