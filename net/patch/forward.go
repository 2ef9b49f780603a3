package patch

// The codes of all patches of one image would take megabytes, so they are never
// stored. A band of a few rows of patches meets a few atoms at a time, and that
// tile of codes is thresholded and pooled while it is in cache: across each row,
// and then down into the cells of the grid that the band reaches.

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

const (
	tileAtoms = 128
	bandRows  = kernel.TileRows // so that a band fills whole strips of the product
)

var rowsOfBand = [bandRows]int32{0, 1, 2, 3, 4, 5}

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
	patches *mat.Dense[float32] // a band of them, each followed by a 1
	above   []float32           // z − Threshold, for a tile
	below   []float32           // −z − Threshold, for one row of the tile
	gap     []float32           // the sum of those two
	rows    []float32           // the tile pooled across, by row, window, sign and atom
	pooled  []float32
}

func (p *plan) newCoder() *coder {
	l, size := p.layer, p.layer.positions()
	count, n, width := min(bandRows, size.Height)*size.Width, l.patchLen(), min(tileAtoms, l.Filters.Rows())
	return &coder{
		plan:    p,
		cutter:  newCutter(l.Settings),
		patches: mat.FromSlice(count, n+1, slices.Repeat([]float32{1}, count*(n+1))),
		above:   make([]float32, count*width),
		below:   make([]float32, size.Width*width),
		gap:     slices.Repeat([]float32{-2 * l.Threshold}, size.Width*width),
		rows:    make([]float32, bandRows*len(p.across)*2*width),
		pooled:  make([]float32, l.Features()),
	}
}

// addFeatures adds those of the loaded image to dst.
func (c *coder) addFeatures(dst []float32) {
	size, n := c.positions(), c.patchLen()
	clear(c.pooled)
	for top := 0; top < size.Height; top += bandRows {
		height := min(bandRows, size.Height-top)
		patches := c.patches.RowRange(0, height*size.Width)
		for y := range height {
			for x := range size.Width {
				c.cut(patches.Row(y*size.Width + x)[:n], top+y, x)
			}
		}
		for t, tile := range c.tiles {
			_, width := tile.Dims()
			mat.Mul(mat.FromSlice(patches.Rows(), width, c.above[:patches.Rows()*width]), patches, tile)
			c.poolAcross(height, width)
			c.poolDown(c.pooled[t*tileAtoms:], top, height, width)
		}
	}
	for j, v := range c.pooled {
		dst[j] += sqrt(v)
	}
}

// poolAcross thresholds the tile, and pools each of its rows into c.rows.
func (c *coder) poolAcross(height, width int) {
	clear(c.rows)
	out, rowLen := c.rows, c.positions().Width*width
	for above := range slices.Chunk(c.above[:height*rowLen], rowLen) {
		below := c.below[:rowLen]
		copy(below, c.gap)
		mat.Axpy(below, -1, above)
		kernel.KeepAbove(above, above, false, 0)
		kernel.KeepAbove(below, below, false, 0)
		for _, w := range c.across {
			kernel.AddRows(out[:width], above, width, w.at, w.weights)
			kernel.AddRows(out[width:2*width], below, width, w.at, w.weights)
			out = out[2*width:]
		}
	}
}

// poolDown adds c.rows to the grid. dst starts at the tile's place in the first cell.
func (c *coder) poolDown(dst []float32, top, height, width int) {
	parts, atoms := 2*len(c.across), c.layer.Filters.Rows() // a part is a window and a sign
	for i := range c.down.Rows() {
		weights := c.down.Row(i)[top : top+height]
		if slices.Max(weights) == 0 {
			continue
		}
		for part := range parts {
			kernel.AddRows(dst[(i*parts+part)*atoms:][:width], c.rows[part*width:], parts*width, rowsOfBand[:height], weights)
		}
	}
}
