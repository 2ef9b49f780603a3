package main

// stream multiplies one tile, as strip does, and meanwhile fetches the next
// panel of B a cache line for each one it reads.
func stream(m *machine) {
	// Registers 0 to 5 point at A's rows.
	const aOffset, b, next, left, c, stride reg = 6, 7, 8, 9, 10, 11
	vectors := m.tileVectors
	sum, bRow, spare := tileRegisters(vectors)
	panelRow := vectors * m.vectorBytes

	m.arg(0, "a")
	m.stride(stride, "aRow")
	for i := reg(1); i < tileRows; i++ {
		m.move(i, i-1)
		m.add(i, stride)
	}
	for v := range bRow {
		m.zero(v)
	}
	m.set(aOffset, 0)
	m.arg(b, "b")
	m.arg(next, "next")
	m.arg(left, "depth")
	for _, unroll := range []int{4, 1} {
		m.loop(left, unroll, func() {
			for p := range unroll {
				for at := 0; at < panelRow; at += 64 {
					m.prefetch(next, p*panelRow+at)
				}
				addTerm(m, vectors, aOffset, b, p*panelRow)
				m.addConst(aOffset, m.size)
			}
			m.addConst(b, unroll*panelRow)
			m.addConst(next, unroll*panelRow)
		})
	}

	m.arg(c, "c")
	m.stride(stride, "cRow")
	for i := range tileRows {
		for j := range vectors {
			m.load(spare, c, j*m.vectorBytes)
			m.addVec(spare, spare, sum(i, j))
			m.store(spare, c, j*m.vectorBytes)
		}
		m.add(c, stride)
	}
}
