// Package memory tells how much memory a process can hope for.
package memory

import "math/bits"

// Total returns the machine's memory in bytes, or the limit of the process's
// container or address space if that is less. Where the system does not say, it
// assumes 64 GB.
func Total() int64 {
	total := physical()
	if total <= 0 {
		total = 64 << 30
	}
	if bits.UintSize == 32 {
		return min(total, 2<<30)
	}
	return total
}
