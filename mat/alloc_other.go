//go:build !linux

package mat

func preferHugePages[T Float]([]T) {}
