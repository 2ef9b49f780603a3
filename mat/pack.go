package mat

import (
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

// Packed is a copy of a matrix in the order that the product reads its right
// factor. Pack weights that many products use. It is safe for concurrent use.
type Packed[T Float] struct {
	rows, cols, panelCols int
	data                  []T
}

// Pack returns a packed copy of b.
func Pack[T Float](b Matrix[T]) *Packed[T] {
	p := &Packed[T]{panelCols: kernel.TileCols[T]()}
	p.rows, p.cols = b.Dims()
	p.data = allocate[T](p.rows * roundUp(p.cols, p.panelCols))
	p.Repack(b)
	return p
}

// Repack overwrites p with a matrix of the same shape.
func (p *Packed[T]) Repack(b Matrix[T]) {
	const width = 4 * kernel.MaxTileCols
	sameShape("packing", p, b)
	if len(p.data) == 0 {
		return
	}
	step, across := blockDepth(p.rows), ceilDiv(p.cols, width)
	par.For(ceilDiv(p.rows, step)*across, func(i int) {
		row, col := i/across*step, i%across*width
		terms := span{row, min(p.rows, row+step)}
		packRight(p.block(terms, col), b.layout(), terms, span{col, min(p.cols, col+width)})
	})
}

// Dims returns the numbers of rows and columns.
func (p *Packed[T]) Dims() (rows, cols int) { return p.rows, p.cols }

func (p *Packed[T]) layout() layout[T] { return layout[T]{packed: p} }

// block returns the panels of one block of rows, from a column on.
func (p *Packed[T]) block(terms span, col int) []T {
	return p.data[terms.lo*roundUp(p.cols, p.panelCols)+col*terms.len():]
}

// packRight copies a block of b into panels of terms × TileCols, padded with zeros.
func packRight[T Float](dst []T, b layout[T], terms, cols span) {
	const group = 8 // rows read side by side, few enough for the prefetcher
	m, width, depth := b.stored, kernel.TileCols[T](), terms.len()
	if rest := cols.len() % width; rest > 0 {
		clear(dst[(cols.len()-rest)*depth:][:width*depth])
	}
	if b.transposed {
		for j := cols.lo; j < cols.hi; j += width {
			kernel.Transpose(dst[(j-cols.lo)*depth:], width, m.data[j*m.stride+terms.lo:], m.stride, min(width, cols.hi-j), depth)
		}
		return
	}
	for lo := 0; lo < depth; lo += group {
		for j := 0; j < cols.len(); j += width {
			to, from, n := j*depth+lo*width, (terms.lo+lo)*m.stride+cols.lo+j, min(width, cols.len()-j)
			for range min(group, depth-lo) {
				copy(dst[to:to+n], m.data[from:from+n])
				to, from = to+width, from+m.stride
			}
		}
	}
}

// packLeft copies part of mᵀ into panels of terms × TileRows.
func packLeft[T Float](dst []T, m *Dense[T], rows, terms span) {
	const height = kernel.TileRows
	depth := terms.len()
	// A task fills a few panels, so that its stores are a few sequential streams.
	par.Ranges(rows.len(), roundUp(max(16*height, rowGrain/depth), height), func(lo, hi int) {
		whole := hi - (hi-lo)%height
		for p := range depth {
			src, to := m.data[(terms.lo+p)*m.stride+rows.lo:][lo:hi], lo*depth+p*height
			for ; len(src) >= height; src, to = src[height:], to+height*depth {
				column := [height]T(src) // by value, which the compiler inlines
				*(*[height]T)(dst[to:]) = column
			}
			if whole < hi {
				copy(dst[to:], src)
			}
		}
	})
}
