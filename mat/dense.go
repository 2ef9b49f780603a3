// Package mat provides dense row-major matrices of float32 or float64, their
// products, vector operations and top-k selection.
//
// Products run on every core and on the processor's vector unit. Their bits
// depend on the machine's instruction set, but never on the number of cores.
// A shape mismatch is a programmer's error, and panics with both shapes.
package mat

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/cstp/cstp/mat/kernel"
)

// Float is the element type of a matrix: float32 or float64.
type Float = kernel.Float

// Epsilon returns the distance from 1 to the next larger T.
func Epsilon[T Float]() T {
	if kernel.SizeOf[T]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Dense is a row-major matrix, or a view that shares part of another's elements.
type Dense[T Float] struct {
	rows, cols, stride int
	data               []T // ends with the last element
}

// New returns a matrix of zeros.
func New[T Float](rows, cols int) *Dense[T] {
	return FromSlice(rows, cols, allocate[T](elements(rows, cols)))
}

// FromSlice returns the matrix whose rows follow each other in data, without a copy.
func FromSlice[T Float](rows, cols int, data []T) *Dense[T] {
	if len(data) != elements(rows, cols) {
		panic(fmt.Sprintf("mat: %d elements for a %d×%d matrix", len(data), rows, cols))
	}
	return &Dense[T]{rows, cols, cols, data}
}

// Identity returns the n×n identity matrix.
func Identity[T Float](n int) *Dense[T] {
	m := New[T](n, n)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

func elements(rows, cols int) int {
	if rows < 0 || cols < 0 || cols > 0 && rows > math.MaxInt/cols {
		panic(fmt.Sprintf("mat: no matrix is %d×%d", rows, cols))
	}
	return rows * cols
}

// Dims returns the numbers of rows and columns.
func (m *Dense[T]) Dims() (rows, cols int) { return m.rows, m.cols }

// Rows returns the number of rows.
func (m *Dense[T]) Rows() int { return m.rows }

// Cols returns the number of columns.
func (m *Dense[T]) Cols() int { return m.cols }

// At returns the element in row i and column j.
func (m *Dense[T]) At(i, j int) T { return m.Row(i)[j] }

// Set changes the element in row i and column j.
func (m *Dense[T]) Set(i, j int, v T) { m.Row(i)[j] = v }

// Row returns row i, which shares the matrix's elements.
func (m *Dense[T]) Row(i int) []T {
	if uint(i) >= uint(m.rows) {
		panic("mat: row out of range")
	}
	return m.data[i*m.stride:][:m.cols:m.cols]
}

// Raw returns the elements in place: row i starts at data[i*stride].
// The stride equals the number of columns unless m is a view of some columns.
func (m *Dense[T]) Raw() (data []T, stride int) { return m.data, m.stride }

// Values returns the elements in place, row after row. It panics if m is a view
// of some columns, whose rows lie apart.
func (m *Dense[T]) Values() []T {
	if len(m.data) != m.rows*m.cols {
		panic("mat: the values of a view of some columns")
	}
	return m.data
}

// Slice returns a view of rows [r0, r1) and columns [c0, c1).
func (m *Dense[T]) Slice(r0, r1, c0, c1 int) *Dense[T] {
	if r0 < 0 || r0 > r1 || r1 > m.rows || c0 < 0 || c0 > c1 || c1 > m.cols {
		panic(fmt.Sprintf("mat: no part [%d:%d, %d:%d] in a %d×%d matrix", r0, r1, c0, c1, m.rows, m.cols))
	}
	if r0 == r1 || c0 == c1 {
		return &Dense[T]{rows: r1 - r0, cols: c1 - c0}
	}
	end := (r1-1)*m.stride + c1
	return &Dense[T]{r1 - r0, c1 - c0, m.stride, m.data[r0*m.stride+c0 : end : end]}
}

// RowRange returns a view of rows [r0, r1).
func (m *Dense[T]) RowRange(r0, r1 int) *Dense[T] { return m.Slice(r0, r1, 0, m.cols) }

// Transposed is the transpose of a matrix, as a view that products accept.
type Transposed[T Float] struct{ of *Dense[T] }

// T returns the transpose, without a copy.
func (m *Dense[T]) T() Transposed[T] { return Transposed[T]{m} }

// T returns the original matrix.
func (t Transposed[T]) T() *Dense[T] { return t.of }

// Dims returns the numbers of rows and columns.
func (t Transposed[T]) Dims() (rows, cols int) { return t.of.cols, t.of.rows }

// At returns the element in row i and column j.
func (t Transposed[T]) At(i, j int) T { return t.of.At(j, i) }

// A Matrix is a *Dense or its Transposed view.
type Matrix[T Float] interface {
	Operand[T]
	At(i, j int) T
}

// An Operand is the right factor of a product: a Matrix, or one that is *Packed.
type Operand[T Float] interface {
	Dims() (rows, cols int)
	layout() layout[T]
}

// A layout says where an operand's elements are.
type layout[T Float] struct {
	stored     *Dense[T]
	transposed bool
	packed     *Packed[T] // in place of the two above
}

func (m *Dense[T]) layout() layout[T]     { return layout[T]{stored: m} }
func (t Transposed[T]) layout() layout[T] { return layout[T]{stored: t.of, transposed: true} }

// Overlaps reports whether m and other may share an element. The answer is
// exact for views of one matrix.
func (m *Dense[T]) Overlaps(other *Dense[T]) bool {
	if len(m.data) == 0 || len(other.data) == 0 {
		return false
	}
	first, second := uintptr(unsafe.Pointer(&m.data[0])), uintptr(unsafe.Pointer(&other.data[0]))
	if first > second {
		m, other, first, second = other, m, second, first
	}
	gap := (second - first) / uintptr(kernel.SizeOf[T]())
	if gap >= uintptr(len(m.data)) {
		return false
	}
	column := int(gap) % m.stride // of other's first element, counted from m's
	return m.stride != other.stride || column < m.cols || column+other.cols > m.stride
}
