package net

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

// A regression gathers samples for ridge fits. It keeps their moments, or the
// samples themselves if they are far fewer than the features.
type regression struct {
	scaling        Scaling
	classes, count int
	moments        *solve.Moments[float32]
	x, y           *Matrix
}

func keepsSamples(rows, features int) bool { return rows < features/2 }

// regressionBytes estimates the peak memory of a regression and of the held-back images.
func regressionBytes(rows, features, classes int) float64 {
	side := float64(features)
	if keepsSamples(rows, features) {
		side = float64(rows)
	}
	images := float64(min(rows, 4*mostHeld+probeSamples))
	return 4 * float64(features) * (3*side + images + 3*float64(classes))
}

func newRegression(rows int, scaling Scaling, classes int) *regression {
	r, features := &regression{scaling: scaling, classes: classes}, len(scaling.Mean)
	if keepsSamples(rows, features) {
		r.x, r.y = mat.New[float32](rows, features), mat.New[float32](rows, classes)
	} else {
		r.moments = solve.NewCentredMoments[float32](features, classes)
	}
	return r
}

// add scales a block of samples in place, and takes it in.
func (r *regression) add(x *Matrix, labels []int) {
	y := mat.New[float32](len(labels), r.classes)
	x.EachRow(func(i int, row []float32) {
		r.scaling.Apply(row)
		y.Set(i, labels[i], 1)
	})
	if r.moments != nil {
		r.moments.Add(x, y)
	} else {
		mat.Copy(r.x.RowRange(r.count, r.count+len(labels)), x)
		mat.Copy(r.y.RowRange(r.count, r.count+len(labels)), y)
	}
	r.count += len(labels)
}

// solve returns the fit and its λ. Scaled features have a variance of about one,
// so the unit of λ is the number of samples. With mayRaise, a λ that is too small
// for float32 is raised until it is not.
func (r *regression) solve(ctx context.Context, lambda float64, mayRaise bool) (*Layer, float64, error) {
	var (
		w    *Matrix
		bias []float32
		err  error
	)
	runtime.GC() // or the factors of earlier calls, gigabytes each, would double the peak
	if weight := lambda * float64(r.count); r.moments == nil {
		w, bias, err = solve.RidgeIntercept(ctx, r.x.RowRange(0, r.count), r.y.RowRange(0, r.count), weight)
	} else if w, err = r.moments.Ridge(ctx, weight); err == nil {
		bias = r.moments.Intercept(w)
	}
	if errors.As(err, new(*solve.PivotError)) && mayRaise && lambda < 1 {
		return r.solve(ctx, lambda*lambdaFactor, mayRaise)
	} else if err != nil {
		return nil, 0, fmt.Errorf("the ridge classifier, with lambda %g: %w", lambda, err)
	}
	return &Layer{W: Full{w.T().Clone()}, Bias: bias}, lambda, nil
}
