package main

import "fmt"

// amd64 spells instructions for AVX2 or, if wide, for the AVX-512 foundation.
type amd64 struct {
	writer
	wide bool
}

// R14 and R15 are free in ABI0 functions that touch no global.
var amd64Registers = [...]string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15"}

func (amd64) r(r reg) string { return amd64Registers[r] }
func (amd64) x(v vec) string { return fmt.Sprintf("X%d", v) }
func (amd64) y(v vec) string { return fmt.Sprintf("Y%d", v) }
func (a amd64) v(v vec) string {
	if a.wide {
		return fmt.Sprintf("Z%d", v)
	}
	return a.y(v)
}
func (a amd64) at(base reg, offset int) string  { return fmt.Sprintf("%d(%s)", offset, a.r(base)) }
func (a amd64) indexed(base, offset reg) string { return "(" + a.r(base) + ")(" + a.r(offset) + "*1)" }
func (a amd64) packed(op string) string         { return op + a.pick("PS", "PD") }
func (a amd64) scalar(op string) string         { return op + a.pick("SS", "SD") }
func (a amd64) binary(op string, v, x, y vec)   { a.emit(op, a.v(y), a.v(x), a.v(v)) }

// bitwise names an integer operation, as the float ones need AVX-512DQ.
func (a amd64) bitwise(op string) string {
	if a.wide {
		return op + "Q"
	}
	return op
}

func (a amd64) loadWord(r reg, slot string)   { a.emit("MOVQ", slot, a.r(r)) }
func (a amd64) loadInt32(r, base reg)         { a.emit("MOVLQSX", a.at(base, 0), a.r(r)) }
func (a amd64) set(r reg, value int)          { a.emit("MOVQ", constant(value), a.r(r)) }
func (a amd64) move(r, from reg)              { a.emit("MOVQ", a.r(from), a.r(r)) }
func (a amd64) add(r, other reg)              { a.emit("ADDQ", a.r(other), a.r(r)) }
func (a amd64) mul(r, other reg)              { a.emit("IMULQ", a.r(other), a.r(r)) }
func (a amd64) addConst(r reg, value int)     { a.emit("ADDQ", constant(value), a.r(r)) }
func (a amd64) shiftLeft(r reg, bits int)     { a.emit("SHLQ", constant(bits), a.r(r)) }
func (a amd64) jump(label string)             { a.emit("JMP", label) }
func (a amd64) prefetch(base reg, offset int) { a.emit("PREFETCHT0", a.at(base, offset)) }

func (a amd64) prefetchAt(base, offset reg) { a.emit("PREFETCHT0", a.indexed(base, offset)) }

func (a amd64) jumpIfLess(r reg, value int, label string) {
	a.emit("CMPQ", a.r(r), constant(value))
	a.emit("JLT", label)
}

func (a amd64) jumpIfAtLeast(r reg, value int, label string) {
	a.emit("CMPQ", a.r(r), constant(value))
	a.emit("JGE", label)
}

func (a amd64) ret() {
	a.emit("VZEROUPPER")
	a.emit("RET")
}

func (a amd64) load(v vec, base reg, offset int)  { a.emit("VMOVUPS", a.at(base, offset), a.v(v)) }
func (a amd64) store(v vec, base reg, offset int) { a.emit("VMOVUPS", a.v(v), a.at(base, offset)) }
func (a amd64) broadcastArg(v vec, from string)   { a.emit(a.scalar("VBROADCAST"), from, a.v(v)) }
func (a amd64) broadcast(v vec, base reg)         { a.broadcastArg(v, a.at(base, 0)) }

func (a amd64) broadcastAt(v vec, base, offset reg) { a.broadcastArg(v, a.indexed(base, offset)) }

func (a amd64) broadcastBits(v vec, bits uint64, scratch reg) {
	a.emit("MOVQ", fmt.Sprintf("$%#x", bits), a.r(scratch))
	a.emit("VMOVQ", a.r(scratch), a.x(v))
	a.broadcastArg(v, a.x(v))
}

func (a amd64) zero(v vec)               { a.binary(a.bitwise("VPXOR"), v, v, v) }
func (a amd64) addVec(v, x, y vec)       { a.binary(a.packed("VADD"), v, x, y) }
func (a amd64) mulVec(v, x, y vec)       { a.binary(a.packed("VMUL"), v, x, y) }
func (a amd64) maxVec(v, x, y vec)       { a.binary(a.packed("VMAX"), v, x, y) }
func (a amd64) mulAdd(v, x, y vec)       { a.binary(a.packed("VFMADD231"), v, x, y) }
func (a amd64) mulSub(v, x, y vec)       { a.binary(a.packed("VFNMADD231"), v, x, y) }
func (a amd64) clearBits(v, x, bits vec) { a.binary(a.bitwise("VPANDN"), v, bits, x) }

func (a amd64) keepAbove(v, key, bound, value vec) {
	const greater = "$0x1e" // ordered and quiet: false of NaN
	if a.wide {
		a.emit(a.packed("VCMP"), greater, a.v(bound), a.v(key), "K1")
		a.emit(a.packed("VMOVA")+".Z", a.v(value), "K1", a.v(v))
		return
	}
	a.emit(a.packed("VCMP"), greater, a.v(bound), a.v(key), a.v(v))
	a.binary("VPAND", v, v, value)
}

func (a amd64) storeSum(v, scratch vec, slot string) { a.fold("VADD", v, scratch, slot) }
func (a amd64) storeMax(v, scratch vec, slot string) { a.fold("VMAX", v, scratch, slot) }

// fold combines the upper half of v with the lower until one element is left.
func (a amd64) fold(op string, v, scratch vec, slot string) {
	if a.wide {
		a.emit("VEXTRACTF64X4", "$1", a.v(v), a.y(scratch))
		a.emit(a.packed(op), a.y(scratch), a.y(v), a.y(v))
	}
	low, high := a.x(v), a.x(scratch)
	a.emit("VEXTRACTF128", "$1", a.y(v), high)
	a.emit(a.packed(op), high, low, low)
	a.emit("VUNPCKHPD", low, low, high)
	a.emit(a.packed(op), high, low, low)
	if a.size == 4 {
		a.emit("VMOVSHDUP", low, high)
		a.emit(a.scalar(op), high, low, low)
	}
	a.emit(a.scalar("VMOV"), low, slot)
}

func (a amd64) loadPart(v vec, part int, base reg) {
	switch {
	case part == 0:
		a.emit("VMOVUPS", a.at(base, 0), a.x(v))
	case a.wide:
		a.emit("VINSERTF32X4", constant(part), a.at(base, 0), a.v(v), a.v(v))
	default:
		a.emit("VINSERTF128", constant(part), a.at(base, 0), a.v(v), a.v(v))
	}
}

func (a amd64) zipParts(low, high, x, y vec) {
	a.binary(a.packed("VUNPCKL"), low, x, y)
	a.binary(a.packed("VUNPCKH"), high, x, y)
}

const cpuidText = `
TEXT ·cpuid(SB), NOSPLIT, $0-24
	MOVL leaf+0(FP), AX
	MOVL subleaf+4(FP), CX
	CPUID
	MOVL AX, eax+8(FP)
	MOVL BX, ebx+12(FP)
	MOVL CX, ecx+16(FP)
	MOVL DX, edx+20(FP)
	RET

TEXT ·xgetbv(SB), NOSPLIT, $0-4
	XORL CX, CX
	XGETBV
	MOVL AX, ret+0(FP)
	RET
`
