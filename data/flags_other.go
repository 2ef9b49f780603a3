//go:build !unix

package data

const regularFlags = 0
