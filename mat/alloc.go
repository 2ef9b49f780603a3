package mat

import (
	"sync"

	"github.com/cstp/cstp/mat/kernel"
)

// allocate returns n zeros.
func allocate[T Float](n int) []T {
	data := make([]T, n)
	preferHugePages(data)
	return data
}

// A scratchPool recycles buffers of either float type.
type scratchPool [2]sync.Pool

// borrow returns n elements of any value. Hand them back with release.
func borrow[T Float](p *scratchPool, n int) *[]T {
	if buffer, ok := p[kernel.SizeOf[T]()/8].Get().(*[]T); ok && len(*buffer) >= n {
		return buffer
	}
	buffer := allocate[T](roundUp(n, 1024)) // Go aligns these sizes to a cache line
	return &buffer
}

func release[T Float](p *scratchPool, buffer *[]T) { p[kernel.SizeOf[T]()/8].Put(buffer) }

func ceilDiv(n, unit int) int { return (n + unit - 1) / unit }
func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }
