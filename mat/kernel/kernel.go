// Package kernel holds the engine's innermost loops: all of its assembly, and a
// plain Go twin of each routine. It is exported so that sibling packages reach
// it, and may change between releases. Programs should use package mat.
//
// Each kernel is written once, in gen/, for an abstract vector machine; the
// generator spells it out for AVX2, AVX-512 and NEON in both float types. The
// twins in plain.go say what a kernel computes, finish the elements after the
// last whole vector, and do all the work elsewhere and under -tags purego.
// The wrappers in this package check every bound before assembly runs.
package kernel

import (
	"fmt"
	"unsafe"
)

//go:generate go run ./gen

// Float is the element type of every matrix.
type Float interface{ float32 | float64 }

// A routines holds one implementation of each kernel, for one float type.
type routines[T Float] struct {
	lanes    int // elements in a vector
	tileCols int // columns of the product's register tile

	strip       stripFunc[T]
	stripNarrow stripFunc[T] // tiles of one vector
	stream      func(c []T, cRow int, a []T, aRow int, b, next []T, depth int)
	transpose   func(dst []T, dstRow int, src []T, srcRow, cols int)
	dot         func(x, y []T) T
	dot4        func(x, a, b, c, d, sums []T)
	axpy        func(y, x []T, alpha T)
	scale       func(x []T, alpha T)
	mulElem     func(dst, x, y []T)
	rotate      func(x, y []T, c, s T)
	rotateDot   func(x, y, next []T, c, s T) T
	addRows     func(y, m []T, mRow int, rows []int32, weights []T)
	eliminate   func(y, start, c, m []T, mRow int, rows []int32, weights, best []T, alpha T)
	maxAbs      func(x []T) T
	countAbove  func(x []T, sign, threshold T) T
	keepAbove   func(x, key []T, sign, threshold T)
}

// A set is every kernel for one instruction set.
type set struct {
	name       string
	blockBytes int // the share of the L2 cache that a packed block may fill
	f32        routines[float32]
	f64        routines[float64]
}

var (
	sets   = append(vectorSets(), &set{"go", 128 << 10, plain[float32](), plain[float64]()})
	active = sets[0]
)

// Name returns the instruction set in use: "avx512", "avx2", "neon" or "go".
func Name() string { return active.name }

// Names lists the instruction sets that this processor can run, fastest first.
func Names() []string {
	names := make([]string, len(sets))
	for i, s := range sets {
		names[i] = s.name
	}
	return names
}

// Use selects an instruction set, for tests and benchmarks. Nothing else may be
// computing meanwhile, and matrices packed earlier must be packed again.
func Use(name string) error {
	for _, s := range sets {
		if s.name == name {
			active = s
			return nil
		}
	}
	return fmt.Errorf("no %q kernels on this processor: it has %v", name, Names())
}

// SizeOf returns the size of T in bytes.
func SizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

func current[T Float]() *routines[T] {
	if SizeOf[T]() == 4 {
		return (*routines[T])(unsafe.Pointer(&active.f32))
	}
	return (*routines[T])(unsafe.Pointer(&active.f64))
}

// whole rounds n down to whole vectors.
func (r *routines[T]) whole(n int) int { return n &^ (r.lanes - 1) }
