package kernel

// TileRows is the height of the product's register tile on every instruction set.
const TileRows = 6

// MaxTileCols bounds TileCols, and is a multiple of every vector length.
const MaxTileCols = 64

// TileCols returns the width of the register tile, and so of a packed panel.
func TileCols[T Float]() int { return current[T]().tileCols }

// BlockLen returns how many packed elements stay in one core's L2 cache.
func BlockLen[T Float]() int { return active.blockBytes / SizeOf[T]() }

// A stripFunc multiplies up to TileRows rows of A by a run of tiles of B:
//
//	c[i·cRow + t·width + j] = alpha · Σₚ a[i·aRow + p·aStep] · b[t·bNext + p·TileCols + j]
//
// for i < rows, t < tiles, j < width and p < depth. If add is 1, it adds to c.
// a[aNext] is where the next call's A will start, a hint for the cache.
type stripFunc[T Float] func(c []T, cRow int, a []T, aRow, aStep, aNext int, b []T, bNext, rows, depth, tiles int, alpha T, add int)

// A Strip is a product C = Alpha·A·B, or C += Alpha·A·B, of at most TileRows rows.
type Strip[T Float] struct {
	Rows, Cols, Depth int
	Alpha             T
	Add               bool

	C           []T // C(i, j) is C[i·CRow + j]
	CRow        int
	A           []T // A(i, p) is A[i·ARow + p·AStep]
	ARow, AStep int
	ANext       int // from this strip's A to the next one's
	B           []T // panels of Depth × TileCols, the last one padded
	Spare       []T // room for one tile
}

// Run computes the strip. An element's bits do not depend on where in a strip it lies.
func (s *Strip[T]) Run() {
	r := current[T]()
	panel := s.Depth * r.tileCols
	if s.Rows < 1 || s.Rows > TileRows || s.Cols < 1 || s.Depth < 1 || s.CRow < 0 || s.ARow < 0 || s.AStep < 0 {
		panic("kernel: malformed strip")
	}
	_ = s.C[(s.Rows-1)*s.CRow+s.Cols-1]
	_ = s.A[(s.Rows-1)*s.ARow+(s.Depth-1)*s.AStep]
	_ = s.B[(s.Cols+r.tileCols-1)/r.tileCols*panel-1]
	add := 0
	if s.Add {
		add = 1
	}
	tiles := s.Cols / r.tileCols
	if tiles > 0 {
		r.strip(s.C, s.CRow, s.A, s.ARow, s.AStep, s.ANext, s.B, panel, s.Rows, s.Depth, tiles, s.Alpha, add)
	}
	rest := s.Cols - tiles*r.tileCols
	if rest == 0 {
		return
	}

	// The ragged last tile goes through the spare one, so that no store passes C's edge.
	c, spare := s.C[tiles*r.tileCols:], s.Spare[:TileRows*r.tileCols]
	for i := range s.Rows * add {
		row := spare[i*r.tileCols:][:r.tileCols]
		clear(row[copy(row[:rest], c[i*s.CRow:]):])
	}
	run, count := r.strip, 1
	if 2*rest <= r.tileCols {
		run, count = r.stripNarrow, (rest+r.lanes-1)/r.lanes
	}
	run(spare, r.tileCols, s.A, s.ARow, s.AStep, s.ANext, s.B[tiles*panel:], r.lanes, s.Rows, s.Depth, count, s.Alpha, add)
	for i := range s.Rows {
		copy(c[i*s.CRow:][:rest], spare[i*r.tileCols:])
	}
}

// Transpose sets dst[j·dstRow + i] = src[i·srcRow + j] for i < rows and j < cols.
func Transpose[T Float](dst []T, dstRow int, src []T, srcRow, rows, cols int) {
	if rows <= 0 || cols <= 0 {
		return
	}
	if dstRow < 0 || srcRow < 0 {
		panic("kernel: negative stride")
	}
	_, _ = dst[(cols-1)*dstRow+rows-1], src[(rows-1)*srcRow+cols-1]
	r := current[T]()
	height, width := r.whole(rows), cols&^(16/SizeOf[T]()-1) // the kernel reads 16 bytes of each row at a time
	for i := 0; i < height && width > 0; i += r.lanes {
		r.transpose(dst[i:], dstRow, src[i*srcRow:], srcRow, width)
	}
	if width < cols {
		transpose(dst[width*dstRow:], dstRow, src[width:], srcRow, height, cols-width)
	}
	if height < rows {
		transpose(dst[height:], dstRow, src[height*srcRow:], srcRow, rows-height, cols)
	}
}
