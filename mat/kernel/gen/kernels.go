package main

import "math"

// A kernel's name and signature are those of its field in package kernel's
// routines, and its twin in plain.go says what it computes.
type kernel struct {
	name, signature string
	body            func(m *machine)
}

var kernels = []kernel{
	{"strip", stripSignature, func(m *machine) { strip(m, m.tileVectors) }},
	{"stripNarrow", stripSignature, func(m *machine) { strip(m, 1) }},
	{"stream", "c []T, cRow int, a []T, aRow int, b []T, next []T, depth int", stream},
	{"transpose", "dst []T, dstRow int, src []T, srcRow int, cols int", transpose},
	{"dot", "x []T, y []T, ret T", dot},
	{"dot4", "x []T, a []T, b []T, c []T, d []T, sums []T", dot4},
	{"axpy", "y []T, x []T, alpha T", axpy},
	{"scale", "x []T, alpha T", scale},
	{"mulElem", "dst []T, x []T, y []T", mulElem},
	{"rotate", "x []T, y []T, c T, s T", rotate},
	{"rotateDot", "x []T, y []T, next []T, c T, s T, ret T", rotateDot},
	{"addRows", "y []T, m []T, mRow int, rows []int32, weights []T", addRows},
	{"eliminate", "y []T, start []T, c []T, m []T, mRow int, rows []int32, weights []T, best []T, alpha T", eliminate},
	{"maxAbs", "x []T, ret T", maxAbs},
	{"countAbove", "x []T, sign T, threshold T, ret T", countAbove},
	{"keepAbove", "x []T, key []T, sign T, threshold T", keepAbove},
}

func dot(m *machine) {
	const x, y reg = 0, 1
	m.reduce([]string{"x", "y"}, m.addVec, func(sum vec, at int) {
		m.load(4, x, at)
		m.load(5, y, at)
		m.mulAdd(sum, 4, 5)
	})
	m.storeSum(0, 1, m.slots["ret"])
}

// dot4 reads four rows side by side, which keeps more loads from memory in flight.
func dot4(m *machine) {
	const x, sums reg = 0, 5
	const shared, value vec = 4, 5
	for row := range vec(4) {
		m.zero(row)
	}
	m.sweep([]string{"x", "a", "b", "c", "d"}, 2, func(n int) {
		for u := range n {
			m.load(shared, x, u*m.vectorBytes)
			for row := range vec(4) {
				m.load(value, reg(1+row), u*m.vectorBytes)
				m.mulAdd(row, shared, value)
			}
		}
	})
	m.arg(sums, "sums")
	for row := range vec(4) {
		m.storeSum(row, value, m.at(sums, int(row)*m.size))
	}
}

func axpy(m *machine) {
	const y, x reg = 0, 1
	const alpha vec = 15
	m.broadcastArg(alpha, m.slots["alpha"])
	m.each([]string{"y", "x"}, func(u vec, at int) {
		m.load(u, y, at)
		m.load(4, x, at)
		m.mulAdd(u, alpha, 4)
		m.store(u, y, at)
	})
}

func scale(m *machine) {
	const x reg = 0
	const alpha vec = 15
	m.broadcastArg(alpha, m.slots["alpha"])
	m.each([]string{"x"}, func(u vec, at int) {
		m.load(u, x, at)
		m.mulVec(u, u, alpha)
		m.store(u, x, at)
	})
}

func mulElem(m *machine) {
	const dst, x, y reg = 0, 1, 2
	m.each([]string{"dst", "x", "y"}, func(u vec, at int) {
		m.load(u, x, at)
		m.load(4, y, at)
		m.mulVec(u, u, 4)
		m.store(u, dst, at)
	})
}

func rotate(m *machine) {
	turn := rotation(m, 0, 1)
	m.each([]string{"x", "y"}, func(_ vec, at int) { turn(at) })
}

// rotation returns a function that rotates one vector of x and y in memory, and
// tells which register holds the new x.
func rotation(m *machine, x, y reg) func(at int) vec {
	const oldX, oldY, newX, newY, c, s vec = 4, 5, 6, 7, 14, 15
	m.broadcastArg(c, m.slots["c"])
	m.broadcastArg(s, m.slots["s"])
	return func(at int) vec {
		m.load(oldX, x, at)
		m.load(oldY, y, at)
		m.mulVec(newX, c, oldX)
		m.mulVec(newY, c, oldY)
		m.mulAdd(newX, s, oldY)
		m.mulSub(newY, s, oldX)
		m.store(newX, x, at)
		m.store(newY, y, at)
		return newX
	}
}

// addRows keeps eight vectors of y in registers while it runs down the rows.
func addRows(m *machine) {
	const y, matrix, mRow reg = 0, 1, 2
	m.stride(mRow, "mRow")
	m.sweep([]string{"y", "m"}, 8, func(n int) {
		for u := range n {
			m.load(vec(u), y, u*m.vectorBytes)
		}
		sumRows(m, n, matrix, mRow)
		for u := range n {
			m.store(vec(u), y, u*m.vectorBytes)
		}
	})
}

// sumRows adds the weighted rows to vectors 0 to n−1.
func sumRows(m *machine, n int, matrix, mRow reg) {
	const rows, weights, count, row reg = 5, 6, 7, 8
	const weight, value vec = 14, 15
	m.arg(rows, "rows")
	m.arg(weights, "weights")
	m.arg(count, "len rows")
	m.loop(count, 1, func() {
		m.loadInt32(row, rows)
		m.mul(row, mRow)
		m.add(row, matrix)
		m.broadcast(weight, weights)
		for u := range n {
			m.load(value, row, u*m.vectorBytes)
			m.mulAdd(vec(u), weight, value)
		}
		m.addConst(rows, 4)
		m.addConst(weights, m.size)
	})
}

func maxAbs(m *machine) {
	const x, scratch reg = 0, 1
	const sign vec = 15
	m.broadcastBits(sign, 1<<(8*m.size-1), scratch)
	m.reduce([]string{"x"}, m.maxVec, func(top vec, at int) {
		m.load(4, x, at)
		m.clearBits(4, 4, sign)
		m.maxVec(top, top, 4)
	})
	m.storeMax(0, 1, m.slots["ret"])
}

func broadcastOne(m *machine, one vec, scratch reg) {
	bits := math.Float64bits(1)
	if m.size == 4 {
		bits = uint64(math.Float32bits(1))
	}
	m.broadcastBits(one, bits, scratch)
}

func countAbove(m *machine) {
	const x, scratch reg = 0, 1
	const one, sign, threshold vec = 13, 14, 15
	broadcastOne(m, one, scratch)
	m.broadcastArg(sign, m.slots["sign"])
	m.broadcastArg(threshold, m.slots["threshold"])
	m.reduce([]string{"x"}, m.addVec, func(count vec, at int) {
		m.load(4, x, at)
		m.clearBits(4, 4, sign)
		m.keepAbove(4, 4, threshold, one)
		m.addVec(count, count, 4)
	})
	m.storeSum(0, 1, m.slots["ret"])
}

func keepAbove(m *machine) {
	const x, key reg = 0, 1
	const value, sign, threshold vec = 4, 14, 15
	m.broadcastArg(sign, m.slots["sign"])
	m.broadcastArg(threshold, m.slots["threshold"])
	m.each([]string{"x", "key"}, func(u vec, at int) {
		m.load(u, key, at)
		m.load(value, x, at)
		m.clearBits(u, u, sign)
		m.keepAbove(u, u, threshold, value)
		m.store(u, x, at)
	})
}
