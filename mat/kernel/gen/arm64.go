package main

import "fmt"

// arm64 spells instructions for NEON. It keeps R14 for addresses.
type arm64 struct{ writer }

func (arm64) r(r reg) string                   { return fmt.Sprintf("R%d", r) }
func (arm64) f(v vec) string                   { return fmt.Sprintf("F%d", v) }
func (arm64) bytes(v vec) string               { return fmt.Sprintf("V%d.B16", v) }
func (a arm64) v(v vec) string                 { return fmt.Sprintf("V%d.%s", v, a.pick("S4", "D2")) }
func (a arm64) at(base reg, offset int) string { return fmt.Sprintf("%d(%s)", offset, a.r(base)) }

// encode writes an instruction of the class "Advanced SIMD three same" that
// Go's assembler lacks. opcode is its 128-bit form with all else zero.
func (a arm64) encode(name string, opcode uint32, v, x, y vec) {
	word := opcode | uint32(a.size/8)<<22 | uint32(y)<<16 | uint32(x)<<5 | uint32(v)
	a.emit(fmt.Sprintf("WORD $%#08x // %s", word, name), a.v(y), a.v(x), a.v(v))
}

func (a arm64) loadWord(r reg, slot string)   { a.emit("MOVD", slot, a.r(r)) }
func (a arm64) loadInt32(r, base reg)         { a.emit("MOVW", a.at(base, 0), a.r(r)) }
func (a arm64) set(r reg, value int)          { a.emit("MOVD", constant(value), a.r(r)) }
func (a arm64) move(r, from reg)              { a.emit("MOVD", a.r(from), a.r(r)) }
func (a arm64) add(r, other reg)              { a.emit("ADD", a.r(other), a.r(r)) }
func (a arm64) mul(r, other reg)              { a.emit("MUL", a.r(other), a.r(r)) }
func (a arm64) addConst(r reg, value int)     { a.emit("ADD", constant(value), a.r(r)) }
func (a arm64) shiftLeft(r reg, bits int)     { a.emit("LSL", constant(bits), a.r(r)) }
func (a arm64) jump(label string)             { a.emit("B", label) }
func (a arm64) prefetch(base reg, offset int) { a.emit("PRFM", a.at(base, offset&^7), "PLDL1KEEP") }
func (a arm64) ret()                          { a.emit("RET") }

func (a arm64) jumpIfLess(r reg, value int, label string) {
	a.emit("CMP", constant(value), a.r(r))
	a.emit("BLT", label)
}

func (a arm64) jumpIfAtLeast(r reg, value int, label string) {
	a.emit("CMP", constant(value), a.r(r))
	a.emit("BGE", label)
}

func (a arm64) load(v vec, base reg, offset int)  { a.emit("FMOVQ", a.at(base, offset), a.f(v)) }
func (a arm64) store(v vec, base reg, offset int) { a.emit("FMOVQ", a.f(v), a.at(base, offset)) }
func (a arm64) broadcast(v vec, base reg)         { a.emit("VLD1R", "("+a.r(base)+")", "["+a.v(v)+"]") }

func (a arm64) broadcastAt(v vec, base, offset reg) { a.broadcast(v, a.indexed(base, offset)) }
func (a arm64) prefetchAt(base, offset reg)         { a.prefetch(a.indexed(base, offset), 0) }

// indexed returns a register that holds base + offset.
func (a arm64) indexed(base, offset reg) reg {
	const address reg = 14
	a.emit("ADD", a.r(offset), a.r(base), a.r(address))
	return address
}

func (a arm64) broadcastArg(v vec, slot string) {
	a.emit(a.pick("FMOVS", "FMOVD"), slot, a.f(v))
	a.emit("VDUP", fmt.Sprintf("V%d.%s[0]", v, a.pick("S", "D")), a.v(v))
}

func (a arm64) broadcastBits(v vec, bits uint64, scratch reg) {
	a.emit("MOVD", fmt.Sprintf("$%#x", bits), a.r(scratch))
	a.emit("VDUP", a.r(scratch), a.v(v))
}

func (a arm64) zero(v vec)         { a.emit("VEOR", a.bytes(v), a.bytes(v), a.bytes(v)) }
func (a arm64) addVec(v, x, y vec) { a.encode("VFADD", 0x4e20d400, v, x, y) }
func (a arm64) mulVec(v, x, y vec) { a.encode("VFMUL", 0x6e20dc00, v, x, y) }
func (a arm64) maxVec(v, x, y vec) { a.encode("VFMAX", 0x4e20f400, v, x, y) }
func (a arm64) mulAdd(v, x, y vec) { a.emit("VFMLA", a.v(y), a.v(x), a.v(v)) }
func (a arm64) mulSub(v, x, y vec) { a.emit("VFMLS", a.v(y), a.v(x), a.v(v)) }
func (a arm64) clearBits(v, x, bits vec) {
	const vbic = 0x4e601c00 // on bytes, so bit 22 is part of the opcode
	a.encode("VBIC", vbic, v, x, bits)
}

func (a arm64) keepAbove(v, key, bound, value vec) {
	a.encode("VFCMGT", 0x6ea0e400, v, key, bound)
	a.emit("VAND", a.bytes(value), a.bytes(v), a.bytes(v))
}

func (a arm64) storeSum(v, _ vec, slot string) { a.fold("VFADDP", 0x6e20d400, v, slot) }
func (a arm64) storeMax(v, _ vec, slot string) { a.fold("VFMAXP", 0x6e20f400, v, slot) }

// fold combines neighbours until one element is left.
func (a arm64) fold(name string, opcode uint32, v vec, slot string) {
	for lanes := 16 / a.size; lanes > 1; lanes /= 2 {
		a.encode(name, opcode, v, v, v)
	}
	a.emit(a.pick("FMOVS", "FMOVD"), a.f(v), slot)
}

func (a arm64) loadPart(v vec, _ int, base reg) { a.load(v, base, 0) }

func (a arm64) zipParts(low, high, x, y vec) {
	a.emit("VZIP1", a.v(y), a.v(x), a.v(low))
	a.emit("VZIP2", a.v(y), a.v(x), a.v(high))
}
