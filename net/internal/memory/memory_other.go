//go:build !linux && !darwin && !windows

package memory

import "runtime"

func physical() int64 {
	if runtime.GOARCH == "wasm" {
		return 4 << 30
	}
	return 0
}
