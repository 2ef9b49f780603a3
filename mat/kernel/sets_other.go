//go:build purego || !(amd64 || arm64)

package kernel

func vectorSets() []*set { return nil }
