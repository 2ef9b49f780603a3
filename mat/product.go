package mat

// The product C = A·B, arranged for the caches as in BLIS.
//
//	           depth            tile's columns
//	          ┌─────┐           ┌──┬──┬──┬──┐
//	          │     │     depth │  │  │  │  │ B: a packed block, in L2
//	          │     │           └──┴──┴──┴──┘
//	          ├─────┤           ┌──┬──┬──┬──┐
//	  6 rows  │ L1  │           │▓▓│ →│ →│ →│ C: a strip; ▓▓ is in registers
//	          ├─────┤           ├──┴──┴──┴──┤
//	          │  ↓  │ A         │     ↓     │
//	          └─────┘           └───────────┘
//
// C is cut into tiles, one goroutine each. A tile takes the sum in blocks of a
// few hundred terms. It copies that block of B into panels as wide as the
// kernel's registers, then runs down A six rows at a time. A row-major A is read
// where it lies; a transposed one is first packed, by all cores, a slab at a time.
//
// An element of C depends only on how the sum is cut into blocks, which follows
// from the depth alone. So the tiling, and with it the number of cores, cannot
// change a bit of the result.

import (
	"context"

	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

const (
	maxBlockDepth = 320     // terms that the kernel sums in one go
	maxTileRows   = 2016    // keeps a tile of C in the last cache between blocks
	slabLen       = 1 << 19 // elements of a transposed A that are packed together
	workGrain     = 1 << 19 // multiplications that are worth handing to another core
)

var blockScratch, slabScratch, vectorScratch scratchPool

// A product is c = alpha·a·b, or with add c += alpha·a·b.
type product[T Float] struct {
	c          *Dense[T]
	a, b       layout[T]
	depth      int
	alpha      T
	add, lower bool
	ctx        context.Context // or nil
}

func (p *product[T]) cancelled() bool { return p.ctx != nil && p.ctx.Err() != nil }

// A span is the range [lo, hi) of rows, columns or terms.
type span struct{ lo, hi int }

func (s span) len() int { return s.hi - s.lo }

// part returns the i-th of n nearly equal parts, cut at multiples of unit.
func (s span) part(i, n, unit int) span {
	units := int64(ceilDiv(s.len(), unit))
	cut := func(i int) int { return min(s.hi, s.lo+int(units*int64(i)/int64(n))*unit) }
	return span{cut(i), cut(i + 1)}
}

// blockDepth cuts a sum of depth terms into equal blocks.
func blockDepth(depth int) int { return roundUp(ceilDiv(depth, ceilDiv(depth, maxBlockDepth)), 8) }

func (p product[T]) run() {
	if p.b.packed != nil && p.b.packed.panelCols != kernel.TileCols[T]() {
		panic("mat: the operand was packed for another kernel")
	}
	if !p.a.transposed {
		p.tiles(span{0, p.c.rows}, span{0, p.depth}, nil)
		return
	}
	step, bands := blockDepth(p.depth), ceilDiv(p.c.rows, 2*maxTileRows)
	for band := range bands {
		rows := span{0, p.c.rows}.part(band, bands, kernel.TileRows)
		height := roundUp(rows.len(), kernel.TileRows)
		slabDepth := min(p.depth, roundUp(slabLen/height, step))
		slab := borrow[T](&slabScratch, height*slabDepth)
		for lo := 0; lo < p.depth && !p.cancelled(); lo += slabDepth {
			terms := span{lo, min(p.depth, lo+slabDepth)}
			packLeft(*slab, p.a.stored, rows, terms)
			p.tiles(rows, terms, *slab)
		}
		release(&slabScratch, slab)
	}
}

// tiles adds some terms of the sum to some rows of c, in parallel.
// slab holds that part of a if a is transposed.
func (p product[T]) tiles(rows, terms span, slab []T) {
	cols, panelCols := span{0, p.c.cols}, kernel.TileCols[T]()
	if p.lower {
		cols.hi = min(cols.hi, rows.hi)
	}
	blockCols := kernel.BlockLen[T]() / blockDepth(p.depth) / panelCols * panelCols
	down, across := ceilDiv(rows.len(), maxTileRows), ceilDiv(cols.len(), blockCols)

	// Cut the longer side until the cores get equal shares, or many small ones.
	work := float64(rows.len()) * float64(cols.len()) * float64(terms.len())
	workers := int(max(1, min(float64(par.Workers()), work/workGrain)))
	for workers > 1 && down*across < 6*workers && (p.lower || down*across%workers != 0) {
		if rows.len()/down > cols.len()/across || (across+1)*panelCols > cols.len() {
			down++
		} else {
			across++
		}
	}
	par.For(down*across, func(i int) {
		part := rows.part(i%down, down, kernel.TileRows)
		var left []T
		if slab != nil {
			left = slab[(part.lo-rows.lo)*terms.len():]
		}
		p.tile(part, cols.part(i/down, across, panelCols), terms, left)
	})
}

func (p *product[T]) tile(rows, cols, terms span, slab []T) {
	if rows.len() == 0 || cols.len() == 0 || p.lower && cols.lo >= rows.hi {
		return
	}
	const spareLen = kernel.TileRows * kernel.MaxTileCols
	step, panelCols := blockDepth(p.depth), kernel.TileCols[T]()
	scratch := borrow[T](&blockScratch, spareLen+kernel.BlockLen[T]())
	defer release(&blockScratch, scratch)

	a := p.a.stored
	s := kernel.Strip[T]{Alpha: p.alpha, CRow: p.c.stride, ARow: a.stride, AStep: 1, ANext: kernel.TileRows * a.stride, Spare: (*scratch)[:spareLen]}
	if slab != nil {
		s.ARow, s.AStep, s.ANext = 1, kernel.TileRows, kernel.TileRows*terms.len()
	}
	for lo := terms.lo; lo < terms.hi && !p.cancelled(); lo += step {
		block := span{lo, min(terms.hi, lo+step)}
		s.Depth, s.Add = block.len(), p.add || lo > 0
		if p.b.packed != nil {
			s.B = p.b.packed.block(block, cols.lo)
		} else {
			s.B = (*scratch)[spareLen:]
			packRight(s.B, p.b, block, cols)
		}
		for i := rows.lo; i < rows.hi; i += kernel.TileRows {
			s.Rows, s.Cols = min(kernel.TileRows, rows.hi-i), cols.len()
			if p.lower {
				if i+s.Rows <= cols.lo {
					continue
				}
				s.Cols = min(s.Cols, roundUp(i+s.Rows-cols.lo, panelCols))
			}
			if slab != nil {
				s.A = slab[(i-rows.lo)*terms.len()+(lo-terms.lo)*kernel.TileRows:]
			} else {
				s.A = a.data[i*a.stride+lo:]
			}
			s.C = p.c.data[i*p.c.stride+cols.lo:]
			s.Run()
		}
	}
}
