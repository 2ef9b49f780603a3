package net

import (
	"context"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
	"github.com/cstp/cstp/svd"
)

// moments holds all that a layer's fit needs of its inputs h and targets t:
// Σ h·hᵀ, Σ h·tᵀ and Σ|t|². Each ridge weight is λ times the mean diagonal of
// its problem's Gram matrix, and those problems are solved in float64.
type moments struct {
	*solve.Moments[float32]
	targetEnergy float64
}

func newMoments(l *Layer) *moments {
	m, n := l.Dims()
	return &moments{Moments: solve.NewMoments[float32](n, m)}
}

func (s *moments) add(h, targets *Matrix) {
	s.Add(h, targets)
	s.targetEnergy += energy(targets.Values())
}

// fit returns the layer with a new W and, if it is a learned one, a new D.
func (s *moments) fit(ctx context.Context, old *Layer, lambda float64, orthonormal bool) (*Layer, error) {
	w, err := s.fitProjection(ctx, old, lambda)
	if err != nil {
		return nil, err
	}
	layer := &Layer{W: w, D: old.D, K: old.K}
	if _, learned := old.D.(Full); !learned {
		return layer, nil
	}
	span, err := spanOf(ctx, w)
	if err != nil {
		return nil, err
	}
	var d *Matrix
	if orthonormal {
		d, err = s.rotateDictionary(ctx, span, old.D)
	} else {
		d, err = s.fitDictionary(ctx, span, lambda)
	}
	layer.D = Full{d}
	return layer, err
}

// fitProjection is eq. 7: W minimises Σ|Dᵀt − W·h|² + λ|W|².
func (s *moments) fitProjection(ctx context.Context, old *Layer, lambda float64) (Linear, error) {
	gram, cross := s.Gram(), old.undoDictionary(s.Cross())
	weight := lambda * s.MeanDiagonal()
	pattern, isSparse := old.W.(*sparse.CSR[float32])
	if !isSparse {
		w, err := solveRidge(ctx, gram, cross, weight)
		return Full{w}, err
	}
	// A sparse W keeps its pattern, so each row is a problem on its own inputs.
	w := pattern.Clone()
	return w, par.Try(ctx, old.Width(), func(unit int) error {
		inputs, row := w.Row(unit)
		b := mat.New[float32](len(inputs), 1)
		for i, input := range inputs {
			b.Set(i, 0, cross.At(int(input), unit))
		}
		fitted, err := solveRidge(ctx, submatrix(gram, inputs), b, weight)
		if err == nil {
			copy(row, fitted.Values())
		}
		return err
	})
}

// rotateDictionary is eq. 8 to 10: with Σ W·h·tᵀ = PΣQᵀ, the orthonormal D that
// minimises Σ|t − D·W·h|² is QPᵀ.
func (s *moments) rotateDictionary(ctx context.Context, span span, old Linear) (*Matrix, error) {
	d, err := svd.PolarNear(ctx, project(span.coordinates, s.Cross().T().Clone()), span.restrict(old))
	if err != nil {
		return nil, err
	}
	return span.extend(ctx, d)
}

// fitDictionary is eq. 8 and 13: D minimises Σ|t − D·W·h|² + λ|D|², and is no
// longer orthonormal.
func (s *moments) fitDictionary(ctx context.Context, span span, lambda float64) (*Matrix, error) {
	r := span.coordinates.Dense()
	gram, err := congruence(ctx, r, s.Gram())
	if err != nil {
		return nil, err
	}
	cross, err := mat.ProductContext(ctx, r, s.Cross())
	if err != nil {
		return nil, err
	}
	d, err := solveRidge(ctx, gram, cross, lambda*trace(gram)/float64(cross.Cols()))
	if err != nil || span.basis == nil {
		return d, err
	}
	return mat.ProductContext(ctx, d, span.basis.T())
}

// loss returns Σ|t − D·W·h|² and Σ|t|².
func (s *moments) loss(l *Layer) share {
	a := l.Dense()
	gap := project(Full{s.Gram()}, a) // A·Σhhᵀ − 2·Σthᵀ
	mat.Axpy(gap.Values(), -2, s.Cross().T().Clone().Values())
	sum := par.Sum(a.Rows(), func(i int) float64 { return float64(mat.Dot(a.Row(i), gap.Row(i))) })
	return share{max(0, s.targetEnergy+sum), s.targetEnergy}
}

// solveRidge returns the transpose of (gram + weight·I)⁻¹·cross.
func solveRidge(ctx context.Context, gram, cross *Matrix, weight float64) (*Matrix, error) {
	if weight == 0 { // every input is zero, and so is the best fit
		return mat.New[float32](cross.Cols(), cross.Rows()), nil
	}
	factor, err := solve.CholeskyShifted(ctx, convert[float64](gram), weight)
	if err != nil {
		return nil, err
	}
	x := convert[float64](cross)
	if err := factor.SolveContext(ctx, x, x); err != nil {
		return nil, err
	}
	return convert[float32](x).T().Clone(), nil
}

// congruence returns r·c·rᵀ.
func congruence(ctx context.Context, r, c *Matrix) (*Matrix, error) {
	rc, err := mat.ProductContext(ctx, r, c)
	if err != nil {
		return nil, err
	}
	return mat.ProductContext(ctx, rc, r.T())
}

func convert[To, From mat.Float](m *mat.Dense[From]) *mat.Dense[To] {
	c := mat.New[To](m.Dims())
	mat.Convert(c, m)
	return c
}

// submatrix returns the rows and columns of m that are listed.
func submatrix[T mat.Float](m *mat.Dense[T], listed []int32) *mat.Dense[T] {
	sub := mat.New[T](len(listed), len(listed))
	sub.EachRow(func(i int, row []T) {
		from := m.Row(int(listed[i]))
		for j, column := range listed {
			row[j] = from[column]
		}
	})
	return sub
}

func trace[T mat.Float](m *mat.Dense[T]) (sum float64) {
	for i := range m.Rows() {
		sum += float64(m.At(i, i))
	}
	return sum
}
