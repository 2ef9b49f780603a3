package patch

// The codes of all patches of one image would take megabytes, so they are never
// stored. One row of patches meets a few atoms at a time, and that tile of codes
// is thresholded and pooled while it is in the first cache: across the row, and
// then into each row of the grid that this row of patches belongs to.

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/sparse"
)

const tileAtoms = 128

// Forward sets each row of dst to the features of that row of images, which are
// in the data's own units. It fails only if ctx ends.
func (l *Layer) Forward(ctx context.Context, dst, images *mat.Dense[float32]) error {
	if images.Cols() != l.Shape.Size() || dst.Cols() != l.Features() || dst.Rows() != images.Rows() {
		panic(fmt.Sprintf("patch: a layer from %d values to %d cannot turn %d×%d into %d×%d",
			l.Shape.Size(), l.Features(), images.Rows(), images.Cols(), dst.Rows(), dst.Cols()))
	}
	p := l.plan()
	coders := sync.Pool{New: func() any { return p.newCoder() }}
	return par.Try(ctx, images.Rows(), func(i int) error {
		c, features := coders.Get().(*coder), dst.Row(i)
		defer coders.Put(c)
		c.load(images.Row(i))
		clear(features)
		c.addFeatures(features)
		if l.Mirror {
			c.flip()
			c.addFeatures(features)
		}
		return nil
	})
}

// A plan is a layer in the form that the tiles read.
type plan struct {
	layer  *Layer
	tiles  []*mat.Packed[float32] // filters, and −Threshold to meet a 1 after each patch
	down   *mat.Dense[float32]
	across []window
}

// A window is the positions that one cell pools, and their weights.
type window struct {
	at      []int32
	weights []float32
}

func (l *Layer) plan() *plan {
	atoms, n := l.Filters.Dims()
	down, across := l.Pooling()
	p := &plan{layer: l, down: down}
	for cell := range across.Rows() {
		at, weights := sparse.FromDense(across.RowRange(cell, cell+1)).Row(0)
		p.across = append(p.across, window{at, weights})
	}
	biased := mat.New[float32](atoms, n+1)
	biased.EachRow(func(i int, row []float32) { row[copy(row, l.Filters.Row(i))] = -l.Threshold })
	for lo := 0; lo < atoms; lo += tileAtoms {
		p.tiles = append(p.tiles, mat.Pack(biased.RowRange(lo, min(atoms, lo+tileAtoms)).T()))
	}
	return p
}

// A coder is the working memory of one goroutine.
type coder struct {
	*plan
	*cutter
	patches      *mat.Dense[float32] // one row of them
	above, below []float32           // a tile of z − Threshold, and of −z − Threshold
	gap          []float32           // a tile of their sum
	cell         []float32           // a tile's codes, pooled across one window
	pooled       []float32
}

func (p *plan) newCoder() *coder {
	l := p.layer
	count, n := l.positions().Width, l.patchLen()
	vector := func(n int) []float32 { return mat.New[float32](1, n).Row(0) }
	return &coder{
		plan: p, cutter: newCutter(l.Settings),
		patches: mat.FromSlice(count, n+1, slices.Repeat([]float32{1}, count*(n+1))),
		above:   vector(count * tileAtoms), below: vector(count * tileAtoms),
		gap:  slices.Repeat([]float32{-2 * l.Threshold}, count*tileAtoms),
		cell: vector(tileAtoms), pooled: vector(l.Features()),
	}
}

// addFeatures adds those of the loaded image to dst.
func (c *coder) addFeatures(dst []float32) {
	count, n, atoms := c.patches.Rows(), c.patchLen(), c.layer.Filters.Rows()
	clear(c.pooled)
	for y := range c.down.Cols() {
		for x := range count {
			c.cut(c.patches.Row(x)[:n], y, x)
		}
		for t, tile := range c.tiles {
			_, width := tile.Dims()
			above, below := c.above[:count*width], c.below[:count*width]
			mat.Mul(mat.FromSlice(count, width, above), c.patches, tile)
			copy(below, c.gap)
			mat.Axpy(below, -1, above)
			c.poolPositive(c.pooled[t*tileAtoms:], above, width, y)
			c.poolPositive(c.pooled[t*tileAtoms+atoms:], below, width, y)
		}
	}
	for j, v := range c.pooled {
		dst[j] += sqrt(v)
	}
}

// poolPositive adds the positive codes of a tile from row y to every cell that
// pools them. dst starts at the tile's place in the first cell.
func (c *coder) poolPositive(dst, codes []float32, width, y int) {
	kernel.KeepAbove(codes, codes, false, 0)
	cell, cellLen := c.cell[:width], 2*c.layer.Filters.Rows()
	for j, w := range c.across {
		clear(cell)
		kernel.AddRows(cell, codes, width, w.at, w.weights)
		for i := range c.down.Rows() {
			if weight := c.down.At(i, y); weight > 0 {
				mat.Axpy(dst[(i*len(c.across)+j)*cellLen:][:width], weight, cell)
			}
		}
	}
}
