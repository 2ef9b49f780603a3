package main

// rotateDot hides the wait for next behind the rotation's stores.
func rotateDot(m *machine) {
	const x, y, next reg = 0, 1, 2
	const oldX, oldY, newX, newY, c, s vec = 4, 5, 6, 7, 14, 15
	m.broadcastArg(c, m.slots["c"])
	m.broadcastArg(s, m.slots["s"])
	m.reduce([]string{"x", "y", "next"}, m.addVec, func(sum vec, at int) {
		m.load(oldX, x, at)
		m.load(oldY, y, at)
		m.mulVec(newX, c, oldX)
		m.mulVec(newY, c, oldY)
		m.mulAdd(newX, s, oldY)
		m.mulSub(newY, s, oldX)
		m.load(oldY, next, at)
		m.store(newX, x, at)
		m.store(newY, y, at)
		m.mulAdd(sum, newX, oldY)
	})
	m.storeSum(0, 1, m.slots["ret"])
}
