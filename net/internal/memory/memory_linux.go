package memory

import (
	"fmt"
	"os"
	"syscall"
)

func physical() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return 0
	}
	total := int64(info.Totalram) * int64(info.Unit)
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		var limit int64
		text, _ := os.ReadFile(path) // absent, or "max", where there is no limit
		if _, err := fmt.Sscan(string(text), &limit); err == nil {
			total = min(total, limit)
		}
	}
	return total
}
