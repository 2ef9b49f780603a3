package main

// rotateDot hides the wait for next behind the rotation's stores.
func rotateDot(m *machine) {
	const x, y, next reg = 0, 1, 2
	const other vec = 8
	turn := rotation(m, x, y)
	m.reduce([]string{"x", "y", "next"}, m.addVec, func(sum vec, at int) {
		m.load(other, next, at)
		m.mulAdd(sum, turn(at), other)
	})
	m.storeSum(0, 1, m.slots["ret"])
}
