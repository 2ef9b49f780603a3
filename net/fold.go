package net

import (
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/mat/par"
)

// Weights that stay fixed for many samples are worth rearranging: a layer's D·W
// becomes one matrix, stored in the order that its product reads.

// fold returns the same layers, made fast for blocks of samples.
func fold(layers []*Layer) []*Layer {
	return rearrange(layers, func(l *Layer) Linear { return packed{l, mat.Pack(l.Dense().T())} })
}

func (m *Model) fold() []*Layer { return fold(m.all()) }

// prepared returns the model's layers, made fast for that number of samples.
func (m *Model) prepared(samples int) []*Layer {
	if samples == 1 {
		m.forOne.Do(func() {
			m.forOne.layers = rearrange(m.all(), func(l *Layer) Linear { return byInput{l, l.Dense().T().Clone()} })
		})
		return m.forOne.layers
	}
	m.forBatches.Do(func() { m.forBatches.layers = m.fold() })
	return m.forBatches.layers
}

// rearrange replaces each D·W with a dense W. A sparse one is better left as it is.
func rearrange(layers []*Layer, replace func(*Layer) Linear) []*Layer {
	fast := make([]*Layer, len(layers))
	for i, l := range layers {
		if _, dense := l.W.(Full); dense {
			l = &Layer{W: replace(l), Bias: l.Bias, K: l.K}
		}
		fast[i] = l
	}
	return fast
}

type packed struct {
	Linear
	transpose *mat.Packed[float32]
}

func (p packed) Project(dst, x *Matrix) { mat.Mul(dst, x, p.transpose) }

// byInput keeps each input's weights in a row. One sample is bound by memory,
// and this way the inputs that the threshold zeroed are never read.
type byInput struct {
	Linear
	rows *Matrix
}

func (b byInput) Project(dst, x *Matrix) {
	const grain = 1 << 15 // weights that are worth another core
	n, m := b.rows.Dims()
	for i := range x.Rows() {
		inputs, entries := make([]int32, 0, n), make([]float32, 0, n)
		for j, v := range x.Row(i) {
			if v != 0 {
				inputs, entries = append(inputs, int32(j)), append(entries, v)
			}
		}
		y := dst.Row(i)
		clear(y)
		width := (max(m/par.Workers(), grain/n)/kernel.MaxTileCols + 1) * kernel.MaxTileCols
		par.Ranges(m, width, func(lo, hi int) { mat.AddRows(y[lo:hi], b.rows.Slice(0, n, lo, hi), inputs, entries) })
	}
}
