package net

import (
	"github.com/cstp/cstp/mat"
)

// windows is the number of different dropout masks, and of different noises.
const windows = 1 << 16

// batches deals out the training set in a new order each pass, scaled and with
// dropout or noise. A batch depends only on the seed and its place, so a
// resumed run sees the same ones.
type batches struct {
	Count int // in a pass
	t     *trainer

	// A sample takes a random window of each, which is far cheaper than fresh
	// random numbers. Either can be nil.
	mask, noise []float32
}

func (t *trainer) batches() batches {
	b := batches{Count: (t.set.Len() + t.Batch - 1) / t.Batch, t: t}
	if t.Dropout > 0 {
		rng := t.source(forDropout, -1)
		b.mask = make([]float32, windows+t.set.Features())
		for i := range b.mask {
			if rng.Float64() >= t.Dropout {
				b.mask[i] = float32(1 / (1 - t.Dropout))
			}
		}
	}
	if t.Noise > 0 {
		b.noise = gaussian(t.source(forNoise, -1), 1, windows+t.set.Features(), t.Noise).Values()
	}
	return b
}

// load returns the samples and labels of batch i. Batches differ in size by at most one.
func (b batches) load(tmp *arena, pass, i int) (x *Matrix, labels []int) {
	t := b.t
	edge := func(i int) int { return int(int64(i) * int64(t.set.Len()) / int64(b.Count)) }
	lo, hi := edge(i), edge(i+1)
	order, key := newShuffle(t.set.Len(), t.source(forOrder, pass)), t.source(forDropout, pass).Uint64()
	x, labels = tmp.matrix(hi-lo, t.set.Features()), make([]int, hi-lo)
	x.EachRow(func(j int, row []float32) {
		sample := order.at(lo + j)
		t.set.Read(row, sample)
		t.model.Scaling.Apply(row)
		draw := scramble(key + uint64(sample))
		if b.mask != nil {
			mat.MulElem(row, row, b.mask[draw%windows:][:len(row)])
		}
		if b.noise != nil {
			mat.Axpy(row, 1, b.noise[draw/windows%windows:][:len(row)])
		}
		labels[j] = t.set.Label(sample)
	})
	return x, labels
}
