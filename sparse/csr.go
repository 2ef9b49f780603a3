// Package sparse holds matrices in compressed sparse row (CSR) form, multiplies
// them with dense ones, draws sparse random projections, and bounds the number
// of measurements that such a projection needs.
package sparse

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// CSR is a matrix that stores only some of its entries; the others are zero.
// Which entries it stores, its pattern, never changes. Their values may.
// While they do not, it is safe for concurrent use.
type CSR[T mat.Float] struct {
	rows, cols int
	starts     []int   // row i is entries starts[i] to starts[i+1]
	indices    []int32 // each entry's column, ascending within a row
	values     []T

	flipped atomic.Pointer[flip] // made when BackProject first needs it
}

// New returns the rows×cols matrix whose row i has values[starts[i]:starts[i+1]]
// in the columns indices[starts[i]:starts[i+1]], which must ascend strictly.
// These are SciPy's indptr, indices and data. The matrix keeps the slices.
// Malformed arrays, NaN and infinities are errors.
func New[T mat.Float](rows, cols int, starts []int, indices []int32, values []T) (*CSR[T], error) {
	if err := checkShape(rows, cols); err != nil {
		return nil, err
	}
	switch {
	case len(starts)-1 != rows:
		return nil, fmt.Errorf("sparse: %d row starts for %d rows, want one more than the rows", len(starts), rows)
	case len(indices) != len(values):
		return nil, fmt.Errorf("sparse: %d column indices for %d values", len(indices), len(values))
	case starts[0] != 0 || starts[rows] != len(values):
		return nil, fmt.Errorf("sparse: row starts run from %d to %d, want 0 to %d", starts[0], starts[rows], len(values))
	}
	c := &CSR[T]{rows: rows, cols: cols, starts: starts, indices: indices, values: values}
	for i := range rows {
		if err := c.checkRow(i); err != nil {
			return nil, fmt.Errorf("sparse: row %d: %w", i, err)
		}
	}
	return c, nil
}

func checkShape(rows, cols int) error {
	if min(rows, cols) < 0 || max(rows, cols) >= math.MaxInt32 {
		return fmt.Errorf("sparse: shape %d×%d is out of range", rows, cols)
	}
	return nil
}

func (c *CSR[T]) checkRow(i int) error {
	if lo, hi := c.starts[i], c.starts[i+1]; hi < lo || hi > len(c.values) {
		return fmt.Errorf("runs from entry %d to %d of %d", lo, hi, len(c.values))
	}
	cols, values := c.Row(i)
	for e, j := range cols {
		switch v := values[e]; {
		case j < 0 || int(j) >= c.cols:
			return fmt.Errorf("column %d is outside a width of %d", j, c.cols)
		case e > 0 && j <= cols[e-1]:
			return fmt.Errorf("column %d follows column %d, want ascending order without repeats", j, cols[e-1])
		case v-v != 0:
			return fmt.Errorf("column %d holds %v", j, v)
		}
	}
	return nil
}

// empty returns a matrix of no rows, to be filled by add and endRow.
func empty[T mat.Float](cols, capacity int) *CSR[T] {
	return &CSR[T]{cols: cols, starts: []int{0}, indices: make([]int32, 0, capacity), values: make([]T, 0, capacity)}
}

func (c *CSR[T]) add(j int, v T) {
	c.indices = append(c.indices, int32(j))
	c.values = append(c.values, v)
}

func (c *CSR[T]) endRow() {
	c.starts = append(c.starts, len(c.values))
	c.rows++
}

// FromDense returns the non-zero entries of m.
func FromDense[T mat.Float](m *mat.Dense[T]) *CSR[T] {
	c := empty[T](m.Cols(), 0)
	for i := range m.Rows() {
		for j, v := range m.Row(i) {
			if v != 0 {
				c.add(j, v)
			}
		}
		c.endRow()
	}
	return c
}

// Stack returns a new matrix with the rows of each part in turn.
// Every part must have cols columns.
func Stack[T mat.Float](cols int, parts ...*CSR[T]) *CSR[T] {
	total := 0
	for _, p := range parts {
		total += p.NNZ()
	}
	c := empty[T](cols, total)
	for _, p := range parts {
		if p.cols != cols {
			panic(fmt.Sprintf("sparse: cannot stack %d×%d under %d×%d", p.rows, p.cols, c.rows, cols))
		}
		for _, end := range p.starts[1:] {
			c.starts = append(c.starts, c.NNZ()+end)
		}
		c.indices = append(c.indices, p.indices...)
		c.values = append(c.values, p.values...)
		c.rows += p.rows
	}
	return c
}

// Dims returns the numbers of rows and columns.
func (c *CSR[T]) Dims() (rows, cols int) { return c.rows, c.cols }

// NNZ returns the number of stored entries.
func (c *CSR[T]) NNZ() int { return len(c.values) }

// Row returns the stored entries of row i, by ascending column.
// The caller may change the values in place, but not the columns.
func (c *CSR[T]) Row(i int) (cols []int32, values []T) {
	lo, hi := c.starts[i], c.starts[i+1]
	return c.indices[lo:hi:hi], c.values[lo:hi:hi]
}

// Raw returns the arrays that [New] takes. Only the values may be changed.
func (c *CSR[T]) Raw() (starts []int, indices []int32, values []T) {
	return c.starts, c.indices, c.values
}

// Clone returns a matrix with the same pattern and its own copy of the values.
func (c *CSR[T]) Clone() *CSR[T] {
	return &CSR[T]{rows: c.rows, cols: c.cols, starts: c.starts, indices: c.indices, values: slices.Clone(c.values)}
}

// Dense returns the matrix with its zeros written out.
func (c *CSR[T]) Dense() *mat.Dense[T] {
	m := mat.New[T](c.rows, c.cols)
	for i := range c.rows {
		row := m.Row(i)
		cols, values := c.Row(i)
		for e, j := range cols {
			row[j] = values[e]
		}
	}
	return m
}

// Transpose returns a transposed copy.
func (c *CSR[T]) Transpose() *CSR[T] { return c.transposeBy(c.flip()) }

// A flip is the pattern of a transpose, and where each of its entries comes from.
type flip struct {
	starts, sources []int
	indices         []int32
}

// flip is a counting sort of the entries by column.
func (c *CSR[T]) flip() *flip {
	f := &flip{make([]int, c.cols+1), make([]int, c.NNZ()), make([]int32, c.NNZ())}
	for _, j := range c.indices {
		f.starts[j+1]++
	}
	for j := range c.cols {
		f.starts[j+1] += f.starts[j]
	}
	next := slices.Clone(f.starts)
	for i := range c.rows {
		cols, _ := c.Row(i)
		for e, j := range cols {
			f.indices[next[j]], f.sources[next[j]] = int32(i), c.starts[i]+e
			next[j]++
		}
	}
	return f
}

func (c *CSR[T]) transposeBy(f *flip) *CSR[T] {
	values := make([]T, c.NNZ())
	par.Ranges(len(values), entryGrain, func(lo, hi int) {
		for e, source := range f.sources[lo:hi] {
			values[lo+e] = c.values[source]
		}
	})
	return &CSR[T]{rows: c.cols, cols: c.rows, starts: f.starts, indices: f.indices, values: values}
}
