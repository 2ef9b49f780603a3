package net

import (
	"context"
	"math"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// Scaling turns feature i into (x − Mean[i])·Scale[i] before the first layer.
// A column of a table that never varied in training has a Scale of zero.
type Scaling struct{ Mean, Scale []float32 }

// Apply scales one sample in place.
func (s Scaling) Apply(x []float32) {
	mat.Axpy(x, -1, s.Mean)
	mat.MulElem(x, x, s.Scale)
}

// Undo returns one scaled sample to its own units, in place.
func (s Scaling) Undo(x []float32) {
	for i, v := range x {
		x[i] = s.Mean[i] + float32(ratio(float64(v), float64(s.Scale[i])))
	}
}

// FitScaling measures a set for one of the rules ScaleGlobal, ScaleColumns and ScaleQuarter.
func FitScaling(ctx context.Context, set *data.Set, rule string) (Scaling, error) {
	mean, variance, err := columnMoments(ctx, set)
	if err != nil {
		return Scaling{}, err
	}
	var pooled float64
	for _, v := range variance {
		pooled += v / float64(len(variance))
	}
	if rule == ScaleQuarter {
		pooled *= 16
	}
	s := Scaling{make([]float32, len(mean)), make([]float32, len(mean))}
	for i, v := range variance {
		if rule != ScaleColumns {
			v = pooled
		}
		s.Mean[i], s.Scale[i] = float32(mean[i]), float32(min(ratio(1, math.Sqrt(v)), math.MaxFloat32))
	}
	return s, nil
}

// columnMoments sums about the first sample, so that a large offset costs no
// accuracy and a constant column has a variance of exactly zero.
func columnMoments(ctx context.Context, set *data.Set) (mean, variance []float64, err error) {
	const parts = 32 // fixed, so that the sums do not depend on the number of cores
	n, origin := set.Features(), set.Matrix(0, 1).Row(0)
	sums, squares := mat.New[float64](parts, n), mat.New[float64](parts, n)
	err = par.Try(ctx, parts, func(part int) error {
		x, sum, square := make([]float32, n), sums.Row(part), squares.Row(part)
		size := (set.Len() + parts - 1) / parts
		for i := part * size; i < min(set.Len(), (part+1)*size); i++ {
			set.Read(x, i)
			for j, v := range x {
				d := float64(v) - float64(origin[j])
				sum[j] += d
				square[j] += d * d
			}
		}
		return nil
	})
	mean, variance = make([]float64, n), make([]float64, n)
	for part := range parts {
		mat.Axpy(mean, 1/float64(set.Len()), sums.Row(part))
		mat.Axpy(variance, 1/float64(set.Len()), squares.Row(part))
	}
	for j, m := range mean {
		mean[j], variance[j] = m+float64(origin[j]), max(0, variance[j]-m*m)
	}
	return mean, variance, err
}
