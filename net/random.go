package net

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// A purpose names an independent stream of random numbers.
type purpose uint64

const (
	forWeights purpose = iota
	forBias
	forDictionary
	forOrder
	forDropout
	forShifts
	forNoise
)

// source returns the stream for one purpose and one layer or pass. No stream
// depends on what was drawn before, so a checkpoint holds no random state.
func (c *Config) source(p purpose, index int) *rand.Rand {
	return rand.New(rand.NewPCG(scramble(c.Seed), scramble(uint64(p)<<56+uint64(index))))
}

// scramble is the output function of SplitMix64: each bit of x reaches every bit.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func gaussian(rng *rand.Rand, rows, cols int, deviation float64) *Matrix {
	m, key := mat.New[float32](rows, cols), rng.Uint64()
	m.EachRow(func(i int, row []float32) {
		rng := rand.New(rand.NewPCG(key, scramble(uint64(i))))
		for j := range row {
			row[j] = float32(deviation * rng.NormFloat64())
		}
	})
	return m
}

// randomProjection draws a W whose entries, zeros included, have that deviation.
func randomProjection(rng *rand.Rand, m, n int, density, deviation float64) (Linear, error) {
	if density == 1 {
		return Full{gaussian(rng, m, n, deviation)}, nil
	}
	w, err := sparse.Regular[float32](rng, m, n, density)
	if err != nil {
		return nil, err
	}
	mat.Scale(weights(w), float32(deviation*math.Sqrt(float64(m))))
	return w, nil
}

// A shuffle is a random order of [0, n) that takes no memory. It is a Feistel
// permutation of the next power of four, repeated until it lands below n.
type shuffle struct {
	n, key uint64
	half   int // bits
}

func newShuffle(n int, rng *rand.Rand) shuffle {
	return shuffle{uint64(n), rng.Uint64(), (bits.Len(uint(n)) + 1) / 2}
}

func (s shuffle) at(i int) int {
	x, mask := uint64(i), uint64(1)<<s.half-1
	for {
		for round := range uint64(6) {
			left, right := x>>s.half, x&mask
			x = right<<s.half | (left^scramble(s.key+round<<32+right))&mask
		}
		if x < s.n {
			return int(x)
		}
	}
}
