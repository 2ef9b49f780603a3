package mat

import (
	"syscall"
	"unsafe"

	"github.com/cstp/cstp/mat/kernel"
)

// preferHugePages asks for 2 MB pages under a large matrix, which spares most
// page faults and TLB misses. It is advice: a refusal changes nothing.
func preferHugePages[T Float](data []T) {
	if bytes := len(data) * kernel.SizeOf[T](); bytes >= 4<<20 {
		_ = syscall.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), bytes), syscall.MADV_HUGEPAGE)
	}
}
