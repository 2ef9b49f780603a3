package main

const (
	tileRows       = 6
	stripSignature = "c []T, cRow int, a []T, aRow int, aStep int, aNext int, b []T, bNext int, " +
		"rows int, depth int, tiles int, alpha T, add int"
)

// tileRegisters shares out the vector registers: a tile's sums, then a row of B,
// then two spare ones.
func tileRegisters(vectors int) (sum func(i, j int) vec, bRow, spare vec) {
	sum = func(i, j int) vec { return vec(i*vectors + j) }
	return sum, sum(tileRows, 0), sum(tileRows+1, 0)
}

// addTerm adds a column of A times a row of B to the tile. Registers 0 to 5
// point at A's rows.
func addTerm(m *machine, vectors int, aOffset, b reg, bOffset int) {
	sum, bRow, spare := tileRegisters(vectors)
	for j := range vectors {
		m.load(bRow+vec(j), b, bOffset+j*m.vectorBytes)
	}
	for i := range tileRows {
		a := spare + vec(i%2)
		m.broadcastAt(a, reg(i), aOffset)
		for j := range vectors {
			m.mulAdd(sum(i, j), a, bRow+vec(j))
		}
	}
}

// strip writes the product's micro-kernel. A tile of C, six rows by a few
// vectors, stays in registers while each step of the sum loads one row of B and
// broadcasts one column of A against it.
func strip(m *machine, vectors int) {
	// Registers 0 to 5 point at A's rows.
	const aOffset, aStep, b, panel, c, left, tiles, scratch reg = 6, 7, 8, 9, 10, 11, 12, 13
	const cRow, row = aOffset, scratch // between sums, when those two are free
	sum, bRow, spare := tileRegisters(vectors)

	// eachRowOfC points row at each row of the tile that C has.
	eachRowOfC := func(body func(i int)) {
		done := m.newLabel()
		m.stride(cRow, "cRow")
		m.arg(left, "rows")
		m.move(row, c)
		for i := range tileRows {
			if i > 0 {
				m.jumpIfLess(left, i+1, done)
				m.add(row, cRow)
			}
			body(i)
		}
		m.place(done)
	}
	steps := func(n int) {
		panelRow := m.tileVectors * m.vectorBytes
		for p := range n {
			addTerm(m, vectors, aOffset, b, p*panelRow)
			m.add(aOffset, aStep)
		}
		m.addConst(b, n*panelRow)
	}

	// Rows that A lacks repeat its last one, and their sums are never stored.
	m.arg(0, "a")
	m.arg(left, "rows")
	m.stride(scratch, "aRow")
	for i := reg(1); i < tileRows; i++ {
		missing := m.newLabel()
		m.move(i, i-1)
		m.jumpIfLess(left, int(i)+1, missing)
		m.add(i, scratch)
		m.place(missing)
	}
	m.stride(aStep, "aStep")
	m.arg(panel, "b")
	m.arg(c, "c")
	m.arg(tiles, "tiles")

	m.loop(tiles, 1, func() {
		eachRowOfC(func(int) {
			for at := 0; at < vectors*m.vectorBytes; at += 64 {
				m.prefetch(row, at)
			}
			m.prefetch(row, vectors*m.vectorBytes-1)
		})
		for v := range bRow {
			m.zero(v)
		}

		// Each of the last six tiles fetches one row of the next strip's A.
		const ahead = scratch
		early := m.newLabel()
		m.set(left, tileRows-1)
		m.jumpIfAtLeast(tiles, tileRows, early)
		m.move(left, tiles)
		m.addConst(left, -1)
		m.place(early)
		m.stride(ahead, "aRow")
		m.mul(ahead, left)
		m.stride(left, "aNext")
		m.add(ahead, left)
		m.add(ahead, 0)

		m.set(aOffset, 0)
		m.move(b, panel)
		m.arg(left, "depth")
		unroll := 8 / m.tileVectors
		m.loop(left, unroll, func() {
			m.prefetchAt(ahead, aOffset)
			steps(unroll)
		})
		m.loop(left, 1, func() { steps(1) })

		alpha, overwrite, stored := bRow, m.newLabel(), m.newLabel()
		m.broadcastArg(alpha, m.slots["alpha"])
		m.arg(scratch, "add")
		m.jumpIfLess(scratch, 1, overwrite)
		eachRowOfC(func(i int) {
			for j := range vectors {
				m.load(spare, row, j*m.vectorBytes)
				m.mulAdd(spare, alpha, sum(i, j))
				m.store(spare, row, j*m.vectorBytes)
			}
		})
		m.jump(stored)
		m.place(overwrite)
		eachRowOfC(func(i int) {
			for j := range vectors {
				m.mulVec(spare, alpha, sum(i, j))
				m.store(spare, row, j*m.vectorBytes)
			}
		})
		m.place(stored)

		m.addConst(c, vectors*m.vectorBytes)
		m.stride(scratch, "bNext")
		m.add(panel, scratch)
	})
}

// transpose turns a band of as many rows as a vector has elements, as squares of
// 128 bits a side, one in each part of the vectors. Zipping row i with row
// i + side/2, log₂(side) times over, transposes a square.
func transpose(m *machine) {
	const dst, dstRow, src, srcRow, cols, row reg = 0, 1, 2, 3, 4, 5
	side := vec(16 / m.size)
	m.arg(dst, "dst")
	m.arg(src, "src")
	m.arg(cols, "cols")
	m.stride(dstRow, "dstRow")
	m.stride(srcRow, "srcRow")
	m.loop(cols, int(side), func() {
		m.move(row, src)
		for i := range vec(m.lanes()) {
			m.loadPart(i%side, int(i/side), row)
			m.add(row, srcRow)
		}
		from, to := vec(0), side
		for n := side; n > 1; n /= 2 {
			for i := range side / 2 {
				m.zipParts(to+2*i, to+2*i+1, from+i, from+i+side/2)
			}
			from, to = to, from
		}
		for i := range side {
			m.store(from+i, dst, 0)
			m.add(dst, dstRow)
		}
		m.addConst(src, 16)
	})
}
