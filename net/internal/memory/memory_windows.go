package memory

import (
	"syscall"
	"unsafe"
)

func physical() int64 {
	var kilobytes uint64 // stays zero if the call fails
	installed := syscall.NewLazyDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	_, _, _ = installed.Call(uintptr(unsafe.Pointer(&kilobytes)))
	return int64(kilobytes) << 10
}
