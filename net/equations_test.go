package net

import (
	"math"
	"slices"
	"testing"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
	"github.com/cstp/cstp/svd"
)

func rotation(seed uint64, m int) Full {
	return Full{must(svd.Orthonormal(background, gaussian(seeded(seed), m, m, 1)))}
}

func TestAlgorithm2NeverRaisesItsObjective(t *testing.T) {
	for _, shape := range [][3]int{{40, 40, 700}, {60, 30, 700}, {40, 40, 10}} { // square, widening, short of samples
		m, n, keep := shape[0], shape[1], shape[0]/3
		x, d := gaussian(seeded(1), shape[2], n, 1), rotation(2, m).Slice(0, m, 0, n).Clone()
		objective := func() float64 {
			codes := project(Full{d}, x)
			kept := codes.Clone()
			kept.EachRow(func(_ int, s []float32) { mat.TopKAbs(s, keep) })
			return distance(codes, kept, nil)
		}
		first := objective()
		for before, round := first, 0; round < 12; round++ {
			d = must(improveDictionary(background, d, x, keep))
			after := objective()
			if after > before+1e-5*first {
				t.Fatalf("%v, round %d: the objective rose from %v to %v", shape, round, before, after)
			}
			before = after
		}
		if last := objective(); last > 0.9*first {
			t.Errorf("%v: the objective fell only from %v to %v", shape, first, last)
		}
	}
}

func TestAWideningLayerLearnsTheSameDictionaryInItsSpan(t *testing.T) {
	w, h, start := Full{gaussian(seeded(1), 50, 20, 1)}, gaussian(seeded(2), 400, 20, 1), rotation(3, 50)
	span := must(spanOf(background, w))
	small := must(improveDictionary(background, span.restrict(start), project(span.coordinates, h), 16))
	d := Full{must(span.extend(background, small))}
	orthonormal(t, d)
	plain := Full{must(improveDictionary(background, start.Matrix, project(w, h), 16))}
	near(t, "D·W", (&Layer{W: w, D: d}).Dense(), (&Layer{W: w, D: plain}).Dense(), 2e-3)
}

func TestASparseActivationIsRecoveredThroughALayer(t *testing.T) {
	h := gaussian(seeded(1), 20, 200, 1)
	h.EachRow(func(_ int, row []float32) { mat.TopKPositive(row, 10) })
	for _, w := range []Linear{Full{gaussian(seeded(2), 120, 200, 0.1)}, must(sparse.Regular[float32](seeded(2), 120, 200, 0.3))} {
		layer := &Layer{W: w, D: rotation(3, 120)}
		p := Problem{Targets: layer.undoDictionary(must(layer.Forward(h))), K: 10, Below: h}
		for _, name := range []string{RecoveryOMP, RecoveryHTP, RecoveryIHT, RecoverySupport} {
			method := (&Config{Recovery: name, Steps: 40, Mu: 1e-6}).recoveryMethod()
			near(t, name, must(must(method(background, w))(background, p)), h, 1e-3)
		}
	}
}

func TestRecoveryOnTheSupportIsDampedLeastSquares(t *testing.T) {
	w, below := gaussian(seeded(1), 12, 16, 1), gaussian(seeded(2), 3, 16, 1)
	below.EachRow(func(_ int, row []float32) { mat.TopKAbs(row, 6) })
	y := gaussian(seeded(3), 3, 12, 1)
	y.EachRow(func(_ int, row []float32) { mat.TopKAbs(row, 8) })
	got := must(must(onSupport(0.5, 12)(background, Full{w}))(background, Problem{Targets: y, Below: below, Active: y}))
	for i := range y.Rows() {
		a := w.Clone()
		a.EachRow(func(unit int, row []float32) {
			if mat.Mask(row, below.Row(i)); y.At(i, unit) == 0 {
				clear(row)
			}
		})
		want := must(solve.Ridge(background, a, y.RowRange(i, i+1).T().Clone(), 0.5*energy(w.Values())/16))
		near(t, "x", got.RowRange(i, i+1), want.T().Clone(), 1e-4)
	}
}

func TestResidualsAreTheGradientOfTheLoss(t *testing.T) {
	scores, label := gaussian(seeded(1), 1, 5, 1), func(int) int { return 3 }
	got := scores.Clone()
	residuals(got, label, 0)
	for j := range 5 {
		loss := func(shift float32) float64 {
			moved := scores.Clone()
			moved.Row(0)[j] += shift
			return residuals(moved, label, 0).Loss
		}
		if want := (loss(-0.01) - loss(0.01)) / 0.02; math.Abs(float64(got.At(0, j))-want) > 1e-4 {
			t.Errorf("class %d: got %v, want %v", j, got.At(0, j), want)
		}
	}
}

// The fits from moments must equal the paper's equations, applied to the samples.
func TestFitsFollowTheEquations(t *testing.T) {
	const lambda = 0.05
	ridge := func(x, y *Matrix) *Matrix {
		return must(solve.Ridge(background, x, y, lambda*energy(x.Values())/float64(x.Cols()))).T().Clone()
	}
	for _, m := range []int{12, 30} {
		h, target := gaussian(seeded(1), 90, 20, 1), gaussian(seeded(2), 90, m, 1)
		old := &Layer{W: Full{gaussian(seeded(3), m, 20, 1)}, D: rotation(4, m)}
		sums := newMoments(old)
		sums.add(h.RowRange(0, 50), target.RowRange(0, 50))
		sums.add(h.RowRange(50, 90), target.RowRange(50, 90))

		layer := must(sums.fit(background, old, lambda, false))
		near(t, "eq. 7", layer.W.Dense(), ridge(h, backProject(old.D, target)), 1e-4)
		near(t, "eq. 13", layer.D.Dense(), ridge(project(layer.W, h), target), 1e-4)
		if got, want := sums.loss(layer).Part, distance(target, project(layer, h), nil); math.Abs(got-want) > 1e-4*want {
			t.Errorf("local loss %v, want %v", got, want)
		}

		old.D = rotation(5, m)
		span, outputs := must(spanOf(background, layer.W)), project(layer.W, h)
		d := Full{must(sums.rotateDictionary(background, span, old.D))}
		orthonormal(t, d)
		r := must(svd.Jacobi(background, mat.Product(outputs.T(), target)))
		near(t, "eq. 10", project(d, outputs), project(Full{mat.Product(r.V, r.U.T())}, outputs), 5e-3)
	}
}

func TestASparseProjectionIsFittedOnItsPattern(t *testing.T) {
	planted := must(sparse.Gaussian[float32](seeded(1), 15, 20, 0.1)) // with empty rows
	start, h := planted.Clone(), gaussian(seeded(2), 80, 20, 1)
	clear(weights(start))
	old := &Layer{W: start, D: sparse.NewDCT[float32](15)}
	sums := newMoments(old)
	sums.add(h, project(&Layer{W: planted, D: old.D}, h))
	near(t, "W", must(sums.fit(background, old, 1e-7, false)).W.Dense(), planted.Dense(), 1e-4)
}

func TestABatchFitIsRidgeTowardThePresentWeights(t *testing.T) {
	h, delta, w := gaussian(seeded(1), 10, 25, 2), gaussian(seeded(2), 10, 7, 1), gaussian(seeded(3), 7, 25, 1)
	power := energy(h.Values()) / 250
	extended := mat.New[float32](10, 26)
	extended.EachRow(func(i int, row []float32) { copy(row, append(slices.Clone(h.Row(i)), float32(math.Sqrt(power)))) })
	change := must(solve.Ridge(background, extended, delta, 3*power*10))

	trainer, layer := &trainer{Config: Config{Lambda: 3}, ctx: background}, &Layer{W: Full{w.Clone()}, Bias: make([]float32, 7)}
	loss := trainer.fitBatch(must(trainer.prepareFits([]*Layer{layer}, []*Matrix{h}))[0], delta, 1)
	got, want := must(layer.Forward(h)), project(Full{w}, h)
	if left := distance(delta, mat.Product(extended, change), nil); math.Abs(loss.Part-left) > 1e-4*left {
		t.Errorf("local loss %v, want %v", loss.Part, left)
	}
	mat.MulAdd(want, 1, extended, change)
	near(t, "outputs", got, want, 1e-5)
}

func TestAShuffleIsAPermutationThatMixes(t *testing.T) {
	for _, n := range []int{1, 2, 3, 16, 17, 1000, 4097} {
		order, seen, early := newShuffle(n, seeded(uint64(n))), make([]bool, n), 0
		for i := range n {
			if seen[order.at(i)] = true; i < n/2 && order.at(i) < n/2 {
				early++
			}
		}
		if slices.Contains(seen, false) || math.Abs(float64(early)-float64(n)/4) > 1+math.Sqrt(float64(n)) {
			t.Errorf("n = %d: not a permutation, or %d of the first half stayed there", n, early)
		}
	}
}
