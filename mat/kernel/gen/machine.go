package main

import (
	"fmt"
	"strings"
)

type (
	reg int // a general register, 0 to 13
	vec int // a vector register, 0 to 15; to 30 where the tile is four vectors wide
)

// instructions is what an instruction set must provide. Results come first.
// Addresses are a register plus a constant number of bytes.
type instructions interface {
	at(base reg, offset int) string // an address, as a slot

	loadWord(r reg, slot string)
	loadInt32(r, base reg)
	set(r reg, value int)
	move(r, from reg)
	add(r, other reg)
	mul(r, other reg)
	addConst(r reg, value int)
	shiftLeft(r reg, bits int)
	jump(label string)
	jumpIfLess(r reg, value int, label string)
	jumpIfAtLeast(r reg, value int, label string)
	prefetch(base reg, offset int)
	prefetchAt(base, offset reg)
	ret()

	load(v vec, base reg, offset int)
	store(v vec, base reg, offset int)
	broadcast(v vec, base reg)
	broadcastAt(v vec, base, offset reg)
	broadcastArg(v vec, slot string)
	broadcastBits(v vec, bits uint64, scratch reg)
	zero(v vec)
	addVec(v, a, b vec)
	mulVec(v, a, b vec)
	maxVec(v, a, b vec)
	mulAdd(v, a, b vec)                 // v += a·b, fused
	mulSub(v, a, b vec)                 // v −= a·b, fused
	clearBits(v, a, bits vec)           // v = a &^ bits
	keepAbove(v, key, bound, value vec) // v = value where key > bound, else 0; v is not value
	storeSum(v, scratch vec, slot string)
	storeMax(v, scratch vec, slot string)

	// The transpose takes a vector as parts of 128 bits.
	loadPart(v vec, part int, base reg) // part 0 comes first, and clears the others
	zipParts(low, high, a, b vec)       // in each part: a₀ b₀ a₁ b₁ …, split over low and high
}

// A machine writes one kernel for one instruction set and float type.
type machine struct {
	instructions
	target
	writer
	slots       map[string]string // argument name to its place in the frame
	frameBytes  int
	goSignature string
	labels      int
}

// A writer prints instructions on floats of one size.
type writer struct {
	out  *strings.Builder
	size int
}

func (w writer) emit(op string, operands ...string) {
	fmt.Fprintln(w.out, strings.TrimRight("\t"+op+" "+strings.Join(operands, ", "), " "))
}

// pick returns the spelling for the writer's float type.
func (w writer) pick(single, double string) string {
	if w.size == 4 {
		return single
	}
	return double
}

func constant(value int) string { return fmt.Sprintf("$%d", value) }

// newMachine lays out a signature such as "x []T, alpha T, ret T" as Go's ABI0 does.
func newMachine(out *strings.Builder, t target, size int, signature string) *machine {
	m := &machine{target: t, writer: writer{out, size}, slots: map[string]string{}}
	if t.arch == "arm64" {
		m.instructions = arm64{m.writer}
	} else {
		m.instructions = amd64{m.writer, t.vectorBytes == 64}
	}
	for _, parameter := range strings.Split(signature, ", ") {
		name, kind, _ := strings.Cut(parameter, " ")
		bytes, align := 8, 8
		if kind == "T" {
			bytes = size
			if name != "ret" {
				align = size
			}
		}
		at := (m.frameBytes + align - 1) / align * align
		m.slots[name] = fmt.Sprintf("%s+%d(FP)", name, at)
		if strings.HasPrefix(kind, "[]") {
			bytes = 24
			m.slots[name] = fmt.Sprintf("%s_base+%d(FP)", name, at)
			m.slots["len "+name] = fmt.Sprintf("%s_len+%d(FP)", name, at+8)
		}
		m.frameBytes = at + bytes
	}
	parameters, result, _ := strings.Cut(signature, ", ret")
	m.goSignature = strings.ReplaceAll("("+parameters+")"+result, "T", m.pick("float32", "float64"))
	return m
}

func (m *machine) lanes() int { return m.vectorBytes / m.size }

// arg loads an integer argument, a slice's address, or with "len x" its length.
func (m *machine) arg(r reg, name string) { m.loadWord(r, m.slots[name]) }

// stride loads an argument that counts elements, as bytes.
func (m *machine) stride(r reg, name string) {
	m.arg(r, name)
	m.shiftLeft(r, m.size/4+1)
}

func (m *machine) newLabel() string {
	m.labels++
	return fmt.Sprintf("l%d", m.labels)
}

func (m *machine) place(label string) { fmt.Fprintf(m.out, "%s:\n", label) }

// loop writes: for ; count >= step; count -= step { body }.
func (m *machine) loop(count reg, step int, body func()) {
	top, end := m.newLabel(), m.newLabel()
	m.jumpIfLess(count, step, end)
	m.place(top)
	body()
	m.addConst(count, -step)
	m.jumpIfAtLeast(count, step, top)
	m.place(end)
}

// sweep loads the named slices into registers 0, 1, … and walks them together:
// groups of unroll vectors, then single ones. body handles n vectors.
func (m *machine) sweep(slices []string, unroll int, body func(n int)) {
	const left reg = 13
	for i, name := range slices {
		m.arg(reg(i), name)
	}
	m.arg(left, "len "+slices[0])
	for _, n := range []int{unroll, 1} {
		m.loop(left, n*m.lanes(), func() {
			body(n)
			for i := range slices {
				m.addConst(reg(i), n*m.vectorBytes)
			}
		})
	}
}

// each is a sweep whose vectors are independent. body gets a vector's offset
// and its number u < 4, by which it picks registers.
func (m *machine) each(slices []string, body func(u vec, offset int)) {
	m.sweep(slices, 4, func(n int) {
		for u := range n {
			body(vec(u), u*m.vectorBytes)
		}
	})
}

// reduce is each, with an accumulator in register u that starts at zero.
// It leaves their combination in register 0.
func (m *machine) reduce(slices []string, combine func(v, a, b vec), body func(u vec, offset int)) {
	for u := range vec(4) {
		m.zero(u)
	}
	m.each(slices, body)
	combine(0, 0, 1)
	combine(2, 2, 3)
	combine(0, 0, 2)
}
