package omp

import (
	"fmt"
	"math"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

const maxHeight = 48 // signals in a block

// A block is a few signals as the methods see them: of size about 1, to be coded
// on unit atoms. It is one goroutine's working memory, and is used again.
type block[T mat.Float] struct {
	first          int // the number of the first signal
	signals, codes *mat.Dense[T]
	scales         []float64   // by which the signals were divided
	warm           bool        // whether codes holds a start, rather than leftovers
	pursuit        *pursuit[T] // nil until OMP needs it
}

// load returns a block of signals lo to hi.
func (d *Dictionary[T]) load(signals, start *mat.Dense[T], lo, hi int) *block[T] {
	b, ok := d.blocks.Get().(*block[T])
	if !ok {
		b = new(block[T])
	}
	if rows := hi - lo; rows != len(b.scales) {
		b.signals, b.codes, b.scales = mat.New[T](rows, signals.Cols()), mat.New[T](rows, len(d.norms)), make([]float64, rows)
	}
	b.first, b.warm = lo, start != nil
	for i := range b.scales {
		copy(b.signals.Row(i), signals.Row(lo+i))
		b.scales[i] = shrink(b.signals.Row(i))
		if b.warm {
			code := b.codes.Row(i)
			for j, v := range start.Row(lo + i) {
				code[j] = T(float64(v) * d.norms[j] * (d.scales[j] / b.scales[i]))
			}
		}
	}
	return b
}

// rescale turns a block's codes into those of the signals and atoms as given.
func (d *Dictionary[T]) rescale(codes *sparse.CSR[T], b *block[T]) error {
	for i, scale := range b.scales {
		atoms, values := codes.Row(i)
		for e, j := range atoms {
			values[e] = T(float64(values[e]) / d.norms[j] * (scale / d.scales[j]))
			if math.IsInf(float64(values[e]), 0) {
				return fmt.Errorf("omp: signal %d: the weight of atom %d overflows %T", b.first+i, j, values[e])
			}
		}
	}
	return nil
}

// shrink divides x by a power of two near its largest magnitude, and returns
// that power. This rounds nothing, and keeps later squares within range.
func shrink[T mat.Float](x []T) float64 {
	_, exponent := math.Frexp(float64(mat.MaxAbs(x)))
	half := (exponent - 1) / 2 // the whole power may have no reciprocal in T
	mat.Scale(x, T(math.Ldexp(1, -half)))
	mat.Scale(x, T(math.Ldexp(1, half-exponent+1)))
	return math.Ldexp(1, exponent-1)
}
