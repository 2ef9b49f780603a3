//go:build !purego

package kernel

import "runtime"

func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)
func xgetbv() uint32

// vectorSets asks the processor what it has, and the system which registers it saves.
func vectorSets() []*set {
	const (
		fma, osxsave, avx = 1 << 12, 1 << 27, 1 << 28 // leaf 1, ECX
		avx2Bit, avx512F  = 1 << 5, 1 << 16           // leaf 7, EBX
		ymmState          = 0b0000_0110               // XCR0
		zmmState          = 0b1110_0000
	)
	has := func(word, bits uint32) bool { return word&bits == bits }
	leaves, _, _, _ := cpuid(0, 0)
	_, _, basic, _ := cpuid(1, 0)
	if leaves < 7 || !has(basic, fma|osxsave|avx) || !has(xgetbv(), ymmState) {
		return nil
	}
	_, extended, _, _ := cpuid(7, 0)
	if !has(extended, avx2Bit) {
		return nil
	}
	// macOS turns the AVX-512 state on lazily, and has corrupted it in signal handlers.
	if has(extended, avx512F) && has(xgetbv(), zmmState) && runtime.GOOS != "darwin" {
		return []*set{&avx512, &avx2}
	}
	return []*set{&avx2}
}
