package net

import (
	"cmp"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
)

// A batchFit is eq. 7 for one layer and one batch, toward the present weights.
// The change ΔW minimises Σ|δ − D·ΔW·h|² + λ·s·batch·|ΔW|², where s is the mean
// of h². The bias is the weight of one more input, a constant √s.
//
// With samples in the rows of H and Δ, the solution is ΔW = AᵀH, where
// (HHᵀ + λ·s·batch·I)·A = Δ: a system as small as the batch, however wide the layer.
type batchFit struct {
	layer         *Layer
	h             *Matrix
	power, weight float64 // s, and λ·s·batch
	inverse       *Matrix // of the system, or nil if W is sparse
}

// prepareFits solves what does not depend on the targets, for all layers at once.
func (t *trainer) prepareFits(layers []*Layer, h []*Matrix) ([]batchFit, error) {
	batch, fits := h[0].Rows(), make([]batchFit, len(layers))
	grams := t.tmp.matrix(len(layers)*batch, batch)
	return fits, par.Try(t.ctx, len(layers), func(l int) error {
		power := energy(h[l].Values()) / float64(len(h[l].Values()))
		if power < 0x1p-60 { // no input: only the bias can learn
			power = 1
		}
		fits[l] = batchFit{layer: layers[l], h: h[l], power: power, weight: t.Lambda * power * float64(batch)}
		if _, dense := layers[l].W.(Full); !dense {
			return nil
		}
		gram := grams.RowRange(l*batch, (l+1)*batch)
		for i, all := 0, gram.Values(); i < len(all); i++ {
			all[i] = float32(power)
		}
		mat.MulAddLower(gram, 1, h[l], h[l].T())
		factor, err := solve.CholeskyShifted(t.ctx, gram, fits[l].weight)
		if err != nil {
			return cmp.Or(t.ctx.Err(), diverged(inLayer(l, err)))
		}
		fits[l].inverse = factor.Inverse()
		return nil
	})
}

// fitBatch adds size·ΔW to the layer. It returns what ΔW leaves of Σ|δ|², and Σ|δ|².
func (t *trainer) fitBatch(f batchFit, delta *Matrix, size float32) share {
	if w, ok := f.layer.W.(*sparse.CSR[float32]); ok {
		return t.fitSparseBatch(f, w, delta, size)
	}
	a := t.tmp.matrix(delta.Dims())
	mat.Mul(a, f.inverse, delta)
	mat.MulAdd(f.layer.W.Dense(), size, a.T(), f.h)
	addRows(f.layer.Bias, size*float32(f.power), a)
	return share{f.weight * f.weight * energy(a.Values()), energy(delta.Values())}
}

// addRows adds alpha times the sum of m's rows to y.
func addRows(y []float32, alpha float32, m *Matrix) {
	for i := range m.Rows() {
		mat.Axpy(y, alpha, m.Row(i))
	}
}
