package mat

import (
	"fmt"
	"math"

	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

const (
	rowGrain   = 1 << 15 // elements that are worth handing to another core
	squareSide = 64      // of the blocks that a transposition turns in cache
)

// EachRow calls body on every row of m, in parallel.
func (m *Dense[T]) EachRow(body func(i int, row []T)) {
	par.Ranges(m.rows, rowGrain/max(m.cols, 1), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			body(i, m.Row(i))
		}
	})
}

// Zero sets every element to zero.
func (m *Dense[T]) Zero() { m.EachRow(func(_ int, row []T) { clear(row) }) }

// Clone returns a copy that shares nothing with m.
func (m *Dense[T]) Clone() *Dense[T] { return clone[T](m) }

// Clone returns the transpose as a matrix of its own.
func (t Transposed[T]) Clone() *Dense[T] { return clone[T](t) }

func clone[T Float](m Matrix[T]) *Dense[T] {
	c := New[T](m.Dims())
	Copy(c, m)
	return c
}

// Copy sets dst = src. It panics if they overlap.
func Copy[T Float](dst *Dense[T], src Matrix[T]) {
	sameShape("copy", dst, src)
	from := src.layout()
	apart(dst, from)
	if !from.transposed {
		dst.EachRow(func(i int, row []T) { copy(row, from.stored.Row(i)) })
		return
	}
	par.Ranges(dst.rows, max(squareSide, rowGrain/max(dst.cols, 1)), func(lo, hi int) {
		transposeBand(dst, from.stored, lo, hi, dst.cols)
	})
}

// transposeBand sets dst(i, j) = src(j, i) for lo ≤ i < hi and j < cols.
func transposeBand[T Float](dst, src *Dense[T], lo, hi, cols int) {
	for j := 0; j < cols; j += squareSide {
		kernel.Transpose(dst.data[lo*dst.stride+j:], dst.stride, src.data[j*src.stride+lo:], src.stride, min(squareSide, cols-j), hi-lo)
	}
}

// MirrorLower makes a square matrix symmetric, from its lower triangle.
func MirrorLower[T Float](m *Dense[T]) {
	sameShape("mirror", m, m.T())
	par.Ranges(m.rows, squareSide, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			for j := i + 1; j < hi; j++ {
				m.data[i*m.stride+j] = m.data[j*m.stride+i]
			}
		}
		transposeBand(m.Slice(lo, hi, hi, m.cols), m.Slice(hi, m.rows, lo, hi), 0, hi-lo, m.cols-hi)
	})
}

// Convert sets dst = src, from one float type to another.
func Convert[To, From Float](dst *Dense[To], src *Dense[From]) {
	sameShape("conversion", dst, src)
	dst.EachRow(func(i int, row []To) {
		for j, v := range src.Row(i) {
			row[j] = To(v)
		}
	})
}

// CheckFinite returns an error that locates the first NaN or infinity in m.
func CheckFinite[T Float](m *Dense[T]) error {
	finite := func(v T) bool { return math.Abs(float64(v)) <= math.MaxFloat64 }
	for i := range m.rows {
		row := m.Row(i)
		if finite(kernel.Dot(row, row)) {
			continue
		}
		for j, v := range row {
			if !finite(v) {
				return fmt.Errorf("row %d, column %d (counting from 0) is %v", i, j, v)
			}
		}
	}
	return nil
}

type shaped interface{ Dims() (rows, cols int) }

func sameShape(operation string, a, b shaped) {
	ar, ac := a.Dims()
	br, bc := b.Dims()
	if ar != br || ac != bc {
		panic(fmt.Sprintf("mat: %s between %d×%d and %d×%d", operation, ar, ac, br, bc))
	}
}

func apart[T Float](dst *Dense[T], operand layout[T]) {
	if operand.stored != nil && dst.Overlaps(operand.stored) {
		panic("mat: the destination overlaps an operand")
	}
}
