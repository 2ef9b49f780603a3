package memory

import (
	"encoding/binary"
	"syscall"
)

func physical() int64 {
	// Sysctl takes the value for a string, and cuts off its last zero byte.
	text, _ := syscall.Sysctl("hw.memsize")
	var word [8]byte
	copy(word[:], text)
	return int64(binary.LittleEndian.Uint64(word[:]))
}
