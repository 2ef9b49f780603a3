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

import (
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
)

const (
	batch    = kernel.TileRows // rows computed together
	poolRows = 192             // a row is dropped after this many newer ones
)

// A pool holds partly computed rows of V in a ring of slots.
type pool[T mat.Float] struct {
	from          int           // the first step that uses the pool
	panels        *mat.Dense[T] // V as the kernel reads it: a row per band of columns
	rows, weights *mat.Dense[T] // by slot, as in a pursuit
	atom, terms   []int         // by slot: whose row it is, or −1; its terms so far
	next          int           // the oldest slot
	scores, spare []T
}

func newPool[T mat.Float](k, n int) *pool[T] {
	// While V fits in a core's cache, single rows are as fast.
	from := max(1, kernel.BlockLen[T]()/n)
	if k <= from {
		return &pool[T]{from: k}
	}
	width := kernel.TileCols[T]()
	return &pool[T]{
		from:   from,
		panels: mat.New[T]((n+width-1)/width, (k|1)*width), // an odd length spreads the rows over the cache's sets
		rows:   mat.New[T](poolRows, n), weights: mat.New[T](poolRows, k),
		atom: make([]int, poolRows), terms: make([]int, poolRows),
		scores: make([]T, n), spare: make([]T, kernel.TileRows*width),
	}
}

func (p *pool[T]) reset() {
	p.next = 0
	for slot := range p.atom {
		p.atom[slot] = -1
	}
}

// pays reports whether step t should take its row from the pool.
func (p *pool[T]) pays(t int) bool { return t >= p.from }

// record stores row t of V in the panels.
func (p *pool[T]) record(t int, row []T) {
	if p.panels == nil {
		return
	}
	width := kernel.TileCols[T]()
	for i := range p.panels.Rows() {
		copy(p.panels.Row(i)[t*width:][:width], row[i*width:])
	}
}

// take fills in atom j's row and weights, up to the term that it returns.
func (p *pool[T]) take(row, weights []T, j int, from *pursuit[T]) int {
	slot := slices.Index(p.atom, j)
	if slot < 0 {
		p.refill(from)
		slot = slices.Index(p.atom, j)
	}
	copy(row, p.rows.Row(slot))
	return copy(weights, p.weights.Row(slot)[:p.terms[slot]])
}

// refill computes the rows of the best atoms outside the pool, in its oldest slots.
func (p *pool[T]) refill(from *pursuit[T]) {
	t, first, width := len(from.chosen), p.next, kernel.TileCols[T]()
	p.next = (first + batch) % poolRows
	copy(p.scores, from.c)
	for slot, j := range p.atom {
		if first <= slot && slot < first+batch {
			p.atom[slot] = -1
		} else if j >= 0 {
			p.scores[j] = 0
		}
	}
	for slot := first; slot < first+batch; slot++ {
		j, _ := argMaxAbs(p.scores)
		p.scores[j] = 0
		p.atom[slot], p.terms[slot] = j, t
		copy(p.rows.Row(slot), from.gram.Row(j))
		column, weights := p.panels.Row(j / width)[j%width:], p.weights.Row(slot)
		for s, d := range from.d[:t] {
			weights[s] = -column[s*width] / d
		}
	}

	// rows += weights·V, one panel at a time.
	rows, n := p.rows.Raw()
	weights, k := p.weights.Raw()
	s := kernel.Strip[T]{Rows: kernel.TileRows, Depth: t, Alpha: 1, Add: true, CRow: n, ARow: k, AStep: 1, Spare: p.spare}
	for i := range p.panels.Rows() {
		s.B, s.Cols = p.panels.Row(i), min(width, n-i*width)
		for slot := first; slot < first+batch; slot += kernel.TileRows {
			s.C, s.A = rows[slot*n+i*width:], weights[slot*k:]
			s.Run()
		}
	}
}
