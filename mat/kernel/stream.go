package kernel

// Stream adds A·B to one whole tile of C, for a B that is read only once and so
// comes from main memory. A is TileRows × depth, and B one panel of depth ×
// TileCols. It fetches as much of next, the panel after B, into the cache.
func Stream[T Float](c []T, cRow int, a []T, aRow int, b, next []T, depth int) {
	r := current[T]()
	if cRow < 0 || aRow < 0 || depth < 1 {
		panic("kernel: malformed stream")
	}
	_ = c[(TileRows-1)*cRow+r.tileCols-1]
	_ = a[(TileRows-1)*aRow+depth-1]
	_ = b[depth*r.tileCols-1]
	r.stream(c, cRow, a, aRow, b, next, depth)
}

func stream[T Float](c []T, cRow int, a []T, aRow int, b, _ []T, depth int) {
	strip(c, cRow, a, aRow, 1, 0, b, 0, TileRows, depth, 1, 1, 1)
}
