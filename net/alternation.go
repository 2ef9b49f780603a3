package net

// The autoencoder of Matsumoto et al. is linear: x̂ = V·W·x, for a centred x. Its
// error Σ|x − V·W·x|² depends on the samples only through C = Σ x·xᵀ, so one pass
// gathers C, and alternating least squares never looks at a sample again.

import (
	"context"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
)

// alternation is the state of alternating least squares, in float64.
type alternation struct {
	ctx  context.Context
	c    *mat.Dense[float64] // Σ x·xᵀ
	w, v *mat.Dense[float64] // W and Vᵀ, with a row for each entry of the code
	wc   *mat.Dense[float64] // W·C
}

func (a *Autoencoder) fit(ctx context.Context, set *data.Set) error {
	sums := solve.NewMoments[float64](set.Features(), 0)
	for _, x := range set.Blocks(ctx) {
		x.EachRow(func(_ int, row []float32) { a.Scaling.Apply(row) })
		sums.Add(convert[float64](x), mat.New[float64](x.Rows(), 0))
	}
	s := &alternation{ctx: ctx, c: sums.Gram(), w: convert[float64](a.Encoder.Dense())}
	fitEncoder := s.fitDenseEncoder
	if pattern, ok := a.Encoder.(*sparse.CSR[float32]); ok {
		fitEncoder = func() error { return s.fitSparseEncoder(pattern) }
	}
	for range a.Config.Rounds {
		if err := s.fitDecoder(); err != nil {
			return err
		}
		if err := fitEncoder(); err != nil {
			return err
		}
	}
	if err := s.fitDecoder(); err != nil {
		return err
	}
	if w, ok := a.Encoder.(Full); ok {
		mat.Convert(w.Matrix, s.w)
	}
	a.Decoder = Full{convert[float32](s.v).T().Clone()}
	return nil
}

// fitDecoder solves (W·C·Wᵀ)·Vᵀ = W·C.
func (s *alternation) fitDecoder() (err error) {
	if s.wc, err = mat.ProductContext(s.ctx, s.w, s.c); err != nil {
		return err
	}
	s.v, err = s.divide(s.wc, s.w)
	return err
}

// fitDenseEncoder solves (VᵀV)·W = Vᵀ, which is best whatever C is. The rounds
// then turn W toward the principal components.
func (s *alternation) fitDenseEncoder() (err error) {
	s.w, err = s.divide(s.v, s.v)
	return err
}

// divide returns (a·bᵀ)⁻¹·a, damped for a code that is wider than the data's rank.
func (s *alternation) divide(a, b *mat.Dense[float64]) (*mat.Dense[float64], error) {
	gram, err := mat.ProductContext(s.ctx, a, b.T())
	if err != nil {
		return nil, err
	}
	x := a.Clone()
	return x, s.solveDamped(x, gram, 1e-6*trace(gram)/float64(gram.Rows()))
}

// solveDamped replaces x by (gram + weight·I)⁻¹·x.
func (s *alternation) solveDamped(x, gram *mat.Dense[float64], weight float64) error {
	if !(weight > 0x1p-200) { // no input ever varies
		x.Zero()
		return s.ctx.Err()
	}
	factor, err := solve.CholeskyShifted(s.ctx, gram, weight)
	if err != nil {
		return err
	}
	return factor.SolveContext(s.ctx, x, x)
}

// fitSparseEncoder updates the rows of w in turn, as each depends on the others.
// With G = VᵀV, the best change to row i on its inputs S solves
//
//	G[i,i]·C[S,S]·change = (Vᵀ·C − G·W·C)[i,S]
func (s *alternation) fitSparseEncoder(w *sparse.CSR[float32]) error {
	const damping = 1e-2 // or a weight could grow without limit on an input that is hardly ever lit
	g, err := mat.ProductContext(s.ctx, s.v, s.v.T())
	if err != nil {
		return err
	}
	wanted, err := mat.ProductContext(s.ctx, s.v, s.c)
	if err != nil {
		return err
	}
	weight, reached := damping*trace(s.c)/float64(s.c.Rows()), make([]float64, s.c.Rows())
	for i := range g.Rows() {
		inputs, stored := w.Row(i)
		mat.MulVec(reached, s.wc.T(), g.Row(i))
		change := make([]float64, len(inputs))
		for e, j := range inputs {
			change[e] = ratio(wanted.At(i, int(j))-reached[j], g.At(i, i))
		}
		if err := s.solveDamped(mat.FromSlice(len(inputs), 1, change), submatrix(s.c, inputs), weight); err != nil {
			return err
		}
		for e, j := range inputs {
			s.w.Row(i)[j] += change[e]
			stored[e] = float32(s.w.At(i, int(j)))
		}
		mat.AddRows(s.wc.Row(i), s.c, inputs, change)
	}
	return nil
}
