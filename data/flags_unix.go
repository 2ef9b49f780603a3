//go:build unix

package data

import "syscall"

// regularFlags means nothing to a regular file, but spares package os four system
// calls in opening one, which is a tenth of the time that a small image takes.
const regularFlags = syscall.O_NONBLOCK
