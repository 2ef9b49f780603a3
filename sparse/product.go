package sparse

// Sparse products vectorise across the dense operand. An entry of the sparse
// matrix scales one row of a narrow dense tile, and the sum of such rows stays in
// registers. The sparse matrix is taken in bands of columns, so that the part of
// the tile that a band reads stays in cache. When samples are rows, a few dozen
// at a time are transposed into such a tile and back.

import (
	"fmt"
	"slices"
	"sync"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

const (
	tileWidth  = 64      // columns of a dense tile
	fewSamples = 4       // fewer than this are not worth a tile
	entryGrain = 1 << 15 // entries that are worth handing to another core
)

// Costs, in multiplications of the dense product, as BenchmarkCrossover measures them.
const (
	productCost = 3.5 // of a stored entry and one vector
	writingOut  = 60  // of an element of the dense copy
)

// denseWins reports whether writing out c's zeros and using the dense product is
// the faster way to multiply it with count vectors.
func (c *CSR[T]) denseWins(count int) bool {
	elements, n := float64(c.rows)*float64(c.cols), float64(count)
	return elements*(n+writingOut) < productCost*float64(c.NNZ())*n
}

// Mul sets dst = c·b. It panics if dst overlaps b.
func (c *CSR[T]) Mul(dst, b *mat.Dense[T]) {
	checkProduct(dst, c.rows, c.cols, b.Rows(), b.Cols())
	checkApart(dst, b)
	switch {
	case b.Cols() < fewSamples:
		rows := mat.New[T](b.Cols(), c.rows)
		c.Project(rows, b.T().Clone())
		mat.Copy(dst, rows.T())
	case c.denseWins(b.Cols()):
		mat.Mul(dst, c.Dense(), b)
	default:
		bands := c.bands()
		eachTile(b.Cols(), c.cols, c.rows, func(lo, hi int, in, out *mat.Dense[T]) {
			mat.Copy(in.Slice(0, c.cols, 0, hi-lo), b.Slice(0, c.cols, lo, hi))
			c.mulTile(out, in, bands)
			mat.Copy(dst.Slice(0, c.rows, lo, hi), out.Slice(0, c.rows, 0, hi-lo))
		})
	}
}

// Project sets dst = x·cᵀ: it applies c to each row of x.
// It panics if dst overlaps x.
func (c *CSR[T]) Project(dst, x *mat.Dense[T]) {
	checkProduct(dst, x.Rows(), x.Cols(), c.cols, c.rows)
	checkApart(dst, x)
	switch {
	case x.Rows() < fewSamples:
		for s := range x.Rows() {
			c.mulVec(dst.Row(s), x.Row(s))
		}
	case c.denseWins(x.Rows()):
		mat.Mul(dst, x, c.Dense().T())
	default:
		bands := c.bands()
		eachTile(x.Rows(), c.cols, c.rows, func(lo, hi int, in, out *mat.Dense[T]) {
			mat.Copy(in.Slice(0, c.cols, 0, hi-lo), x.RowRange(lo, hi).T())
			c.mulTile(out, in, bands)
			mat.Copy(dst.RowRange(lo, hi), out.Slice(0, c.rows, 0, hi-lo).T())
		})
	}
}

// BackProject sets dst = x·c: it applies cᵀ to each row of x.
// It panics if dst overlaps x.
func (c *CSR[T]) BackProject(dst, x *mat.Dense[T]) {
	checkProduct(dst, x.Rows(), x.Cols(), c.rows, c.cols)
	checkApart(dst, x)
	switch {
	case x.Rows() < 2*fewSamples: // the transposition costs as much as a few samples
		par.For(x.Rows(), func(s int) { c.vecMul(dst.Row(s), x.Row(s)) })
	case c.denseWins(x.Rows()):
		mat.Mul(dst, x, c.Dense())
	default:
		if c.flipped.Load() == nil {
			c.flipped.Store(c.flip())
		}
		c.transposeBy(c.flipped.Load()).Project(dst, x)
	}
}

// mulVec sets y = c·x.
func (c *CSR[T]) mulVec(y, x []T) {
	par.Ranges(c.rows, entryGrain/(1+c.NNZ()/max(1, c.rows)), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			cols, values := c.Row(i)
			y[i] = gatherDot(cols, values, x)
		}
	})
}

func gatherDot[T mat.Float](cols []int32, values, x []T) T {
	var s0, s1, s2, s3 T // four chains hide the latency of an addition
	values = values[:len(cols)]
	for e := 3; e < len(cols); e += 4 {
		s0 += values[e-3] * x[cols[e-3]]
		s1 += values[e-2] * x[cols[e-2]]
		s2 += values[e-1] * x[cols[e-1]]
		s3 += values[e] * x[cols[e]]
	}
	for e := len(cols) &^ 3; e < len(cols); e++ {
		s0 += values[e] * x[cols[e]]
	}
	return (s0 + s1) + (s2 + s3)
}

// vecMul sets y = x·c.
func (c *CSR[T]) vecMul(y, x []T) {
	clear(y)
	for i, weight := range x {
		if weight == 0 { // as most of a thresholded activation is
			continue
		}
		cols, values := c.Row(i)
		for e, j := range cols {
			y[j] += weight * values[e]
		}
	}
}

// mulTile sets out = c·in.
func (c *CSR[T]) mulTile(out, in *mat.Dense[T], bands bands) {
	out.Zero()
	data, stride := in.Raw()
	par.Ranges(c.rows, 1024, func(first, last int) {
		bands.each(first, last, func(i, from, to int) {
			kernel.AddRows(out.Row(i), data, stride, c.indices[from:to], c.values[from:to])
		})
	})
}

// eachTile cuts count vectors into tiles, and calls body on them in parallel with
// scratch matrices of the two heights.
func eachTile[T mat.Float](count, inRows, outRows int, body func(lo, hi int, in, out *mat.Dense[T])) {
	var scratch sync.Pool
	width := min(tileWidth, (count+15)&^15)
	par.Ranges(count, width, func(lo, hi int) {
		pair, ok := scratch.Get().(*[2]*mat.Dense[T])
		if !ok {
			pair = &[2]*mat.Dense[T]{mat.New[T](inRows, width), mat.New[T](outRows, width)}
		}
		body(lo, hi, pair[0], pair[1])
		scratch.Put(pair)
	})
}

// bands cuts each row's entries at the same columns. Band b of row i is the
// entries from cuts[i·count+b] up to the next cut.
type bands struct {
	count int
	cuts  []int
}

// bands returns bands that meet a cacheful of a tile, or wider
// ones if a row would have only a few entries in each.
func (c *CSR[T]) bands() bands {
	const fewEntries = 8
	count := min((c.cols*tileWidth-1)/kernel.BlockLen[T]()+1, c.NNZ()/(fewEntries*c.rows+1))
	if count <= 1 {
		return bands{1, c.starts}
	}
	cuts := make([]int, c.rows*count+1)
	par.Ranges(c.rows, 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			cols, _ := c.Row(i)
			for b := 1; b <= count; b++ {
				e, _ := slices.BinarySearch(cols, int32(b*(c.cols/count+1)))
				cuts[i*count+b] = c.starts[i] + e
			}
		}
	})
	return bands{count, cuts}
}

// each visits rows [first, last), one band after another.
func (b bands) each(first, last int, visit func(i, from, to int)) {
	for band := range b.count {
		for i := first; i < last; i++ {
			visit(i, b.cuts[i*b.count+band], b.cuts[i*b.count+band+1])
		}
	}
}

func checkProduct[T mat.Float](dst *mat.Dense[T], m, k, kb, n int) {
	if rows, cols := dst.Dims(); k != kb || rows != m || cols != n {
		panic(fmt.Sprintf("sparse: product of %d×%d and %d×%d into %d×%d", m, k, kb, n, rows, cols))
	}
}

func checkApart[T mat.Float](dst, operand *mat.Dense[T]) {
	if dst.Overlaps(operand) {
		panic("sparse: the destination overlaps an operand")
	}
}
