package omp

// Exact OMP as matrix products.
//
// Computing one row of V reads all earlier rows to use each element once, so the
// processor waits for memory. Computing several rows in one product takes hardly
// longer. OMP cannot know its next atoms, but correlations drift slowly: those
// nearly chosen now will mostly be chosen soon.
//
// So when OMP asks for an atom's row, the pool computes the rows of the
// runners-up with it, and keeps them. When one of them is chosen later, it lacks
// only the terms of the steps since. The pool never takes part in a choice, and
// a wrong guess costs only time.
//
// The columns of chosen atoms are zero in all later rows, so they are dropped.

import (
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
)

const (
	batch    = kernel.TileRows // rows computed together
	poolRows = 36 * batch      // a row is given up after this many newer ones,
	maxAge   = 120             // or after this many steps
)

// A pool holds partly computed rows of V in a ring of slots.
type pool[T mat.Float] struct {
	from          int           // the first step that uses the pool
	panels        *mat.Dense[T] // V as the kernel reads it: a row per band of columns
	stored        int           // rows of V in the panels
	rows, weights *mat.Dense[T] // by slot, as in a pursuit
	column, terms []int         // by slot: whose row it is, or −1; its terms so far
	refills       int
	moved         []int32 // the columns that no longer hold their own atom
	scores        []T
}

func newPool[T mat.Float](k, n int) pool[T] {
	// While V fits in a core's cache, single rows are as fast.
	from := max(1, kernel.BlockLen[T]()/n)
	if k <= from {
		return pool[T]{from: k + 1}
	}
	width := kernel.TileCols[T]()
	return pool[T]{
		from:   from,
		panels: mat.New[T]((n+width-1)/width, (k|1)*width), // an odd length spreads the rows over the cache's sets
		rows:   mat.New[T](poolRows, (n+width-1)/width*width), weights: mat.New[T](poolRows, k),
		column: make([]int, poolRows), terms: make([]int, poolRows),
		scores: make([]T, n),
	}
}

// resetColumns empties the pool, and puts each atom back in its own column.
func (p *pursuit[T]) resetColumns() {
	p.pool.stored, p.pool.refills, p.pool.moved = 0, 0, p.pool.moved[:0]
	for slot := range p.pool.column {
		p.pool.column[slot] = -1
	}
	for j := range p.atom {
		p.atom[j] = int32(j)
	}
}

// takePooled returns column j's row so far, and the number of terms in it,
// whose weights it fills in.
func (p *pursuit[T]) takePooled(weights []T, j int) (row []T, terms int) {
	pool := &p.pool
	for slot, terms := range pool.terms {
		if len(p.chosen)-terms > maxAge {
			pool.column[slot] = -1
		}
	}
	slot := slices.Index(pool.column, j)
	if slot < 0 {
		slot = p.refill()
	}
	pool.column[slot] = -1
	return pool.rows.Row(slot), copy(weights, pool.weights.Row(slot)[:pool.terms[slot]])
}

// refill computes the rows of the best columns outside the pool, in its oldest
// slots. It returns the slot of the very best.
func (p *pursuit[T]) refill() int {
	pool := &p.pool
	first := pool.refills * batch % poolRows
	pool.refills++
	scores := pool.scores[:copy(pool.scores, p.c)]
	for slot, j := range pool.column {
		if j >= 0 && (slot < first || slot >= first+batch) {
			scores[j] = 0
		}
	}
	// With too few candidates left, some slots compute column 0 for nothing.
	for slot := first; slot < first+batch; slot++ {
		j, _ := argMaxAbs(scores)
		scores[j] = 0
		pool.column[slot], pool.terms[slot] = j, len(p.chosen)
		row, gram := pool.rows.Row(slot), p.gram.Row(int(p.atom[j]))
		copy(row, gram)
		for _, to := range pool.moved {
			row[to] = gram[p.atom[to]]
		}
	}
	p.gatherWeights(first)
	p.multiply(first)
	return first
}

// gatherWeights reads a batch's columns of V, side by side so that their waits
// for memory overlap.
func (p *pursuit[T]) gatherWeights(first int) {
	pool, width := &p.pool, kernel.TileCols[T]()
	var columns, weights [batch][]T
	for i, j := range pool.column[first:][:batch] {
		columns[i], weights[i] = pool.panels.Row(j / width)[j%width:], pool.weights.Row(first+i)
		for s := pool.stored; s < len(p.chosen); s++ {
			weights[i][s] = -p.v(s)[j] / p.d[s]
		}
	}
	for s, d := range p.d[:pool.stored] {
		scale := -1 / d
		for i := range columns {
			weights[i][s] = scale * columns[i][s*width]
		}
	}
}

// multiply adds weights·V to a batch's rows, and brings the panels up to date.
func (p *pursuit[T]) multiply(first int) {
	pool, t, width := &p.pool, len(p.chosen), kernel.TileCols[T]()
	rows, rowStride := pool.rows.RowRange(first, first+batch).Raw()
	weights, weightStride := pool.weights.RowRange(first, first+batch).Raw()
	recent, n := p.recent.Raw()
	last := (len(p.c) - 1) / width
	i, step := 0, 1
	if pool.refills%2 == 0 { // start from the end that is still in cache
		i, step = last, -1
	}
	for ; 0 <= i && i <= last; i += step {
		panel, next := pool.panels.Row(i), pool.panels.Row(min(max(i+step, 0), last))
		for s := pool.stored; s < t; s++ {
			copy(panel[s*width:][:width], recent[int(p.rowOf[s])*n+i*width:])
		}
		kernel.Stream(rows[i*width:], rowStride, weights, weightStride, panel, next, t)
	}
	pool.stored = t
}

// dropClosed gives up the last panel once its open columns fit in the places of
// closed ones, and reports whether it did.
func (p *pursuit[T]) dropClosed() bool {
	pool, width := &p.pool, kernel.TileCols[T]()
	end := (len(p.c) - 1) / width * width
	if len(p.atom)-len(p.chosen) > end {
		return false
	}
	for slot, j := range pool.column {
		if j >= 0 && p.closed[j] {
			pool.column[slot] = -1
		}
	}
	to := 0
	for from := end; from < len(p.c); from++ {
		if !p.closed[from] {
			to += slices.Index(p.closed[to:], true)
			p.moveColumn(to, from)
		}
	}
	p.c = p.c[:end]
	return true
}

func (p *pursuit[T]) moveColumn(to, from int) {
	pool, width := &p.pool, kernel.TileCols[T]()
	p.c[to], p.atom[to], p.closed[to] = p.c[from], p.atom[from], false
	pool.moved = append(pool.moved, int32(to))
	rows, stride := pool.rows.Raw()
	for slot, j := range pool.column {
		if j == from {
			pool.column[slot] = to
		}
		if j >= 0 {
			rows[slot*stride+to] = rows[slot*stride+from]
		}
	}
	recent, n := p.recent.Raw()
	copyStrided(recent[to:], recent[from:], p.recent.Rows(), n)
	copyStrided(pool.panels.Row(to / width)[to%width:], pool.panels.Row(from / width)[from%width:], pool.stored, width)
}

func copyStrided[T mat.Float](dst, src []T, count, stride int) {
	for i := 0; i < count*stride; i += stride {
		dst[i] = src[i]
	}
}
