package main

// eliminate is addRows with more work on each group of vectors while it is in
// registers. Every lane remembers its largest |c|, and which vector held it.
func eliminate(m *machine) {
	const y, start, c, matrix, mRow, scratch reg = 0, 1, 2, 3, 4, 5
	const top, where, number, one, sign, alpha, value vec = 8, 9, 10, 11, 12, 13, 14
	broadcastOne(m, one, scratch)
	m.broadcastBits(sign, 1<<(8*m.size-1), scratch)
	m.broadcastArg(alpha, m.slots["alpha"])
	m.zero(top)
	m.zero(where)
	m.zero(number)
	m.stride(mRow, "mRow")
	m.sweep([]string{"y", "start", "c", "m"}, 8, func(n int) {
		for u := range n {
			m.load(vec(u), start, u*m.vectorBytes)
		}
		sumRows(m, n, matrix, mRow)
		for u := range vec(n) {
			at := int(u) * m.vectorBytes
			m.store(u, y, at)
			m.load(value, c, at)
			m.mulAdd(value, alpha, u)
			m.store(value, c, at)
			m.clearBits(value, value, sign)
			m.keepAbove(u, value, top, number)
			m.maxVec(where, where, u)
			m.maxVec(top, top, value)
			m.addVec(number, number, one)
		}
	})
	m.arg(scratch, "best")
	m.store(top, scratch, 0)
	m.store(where, scratch, m.vectorBytes)
}
