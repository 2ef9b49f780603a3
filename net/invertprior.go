package net

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

// Limits on an [Inverter], which holds matrices of these sizes.
const (
	maxUnknowns = 1 << 13 // entries of v; a u that does not fit is left out
	maxReadout  = 1 << 28 // weights
)

// learnPrior measures the pairs v = (z, u) of a set. With G their covariance and
// R a diagonal stiffness, the prior's step of ADMM is v − (v − mean)·(G + R)⁻¹·R.
// The same G + R serves as the Gram matrix and the ridge of the readout.
func (v *Inverter) learnPrior(ctx context.Context, set *data.Set) error {
	_, inputs := v.model.all()[v.index].Dims()
	size, outputs := v.width+inputs, set.Features()
	// A wide table would cost much and add nothing: no condition holds for its columns.
	wideTable := v.index == 0 && !v.tone.bounded() && inputs > v.width
	if wideTable || size > maxUnknowns || float64(size)*float64(outputs) > maxReadout {
		size = v.width
	} else if v.index == 0 {
		outputs = 0
	}
	moments, err := v.measurePairs(ctx, set, size, outputs)
	if err != nil {
		return err
	}
	gram := moments.Gram()
	v.pull = stiffness(gram, v.width)
	mat.Axpy(gram.Values(), 1, v.pull.Values())
	factor, err := solve.Cholesky(ctx, gram)
	if err != nil {
		return err
	}
	if err := factor.SolveContext(ctx, v.pull, v.pull); err != nil || outputs == 0 {
		return err
	}
	w := moments.Cross()
	if err := factor.SolveContext(ctx, w, w); err != nil {
		return err
	}
	v.readout = &Layer{W: Full{w.T().Clone()}, Bias: moments.Intercept(w)}
	return nil
}

// measurePairs sets the inverter's means. It returns the moments of the first size
// entries of v with the first outputs features of the scaled sample.
func (v *Inverter) measurePairs(ctx context.Context, set *data.Set, size, outputs int) (*solve.Moments[float32], error) {
	const rows = 250
	blocks := min(max(4*size, 2000), 12000) / rows
	set = set.Sample(blocks*rows, 0)
	layers := v.model.prepared(rows)
	linear := *layers[v.index]
	linear.K = 0
	layers = append(layers[:v.index:v.index], &linear)

	moments, rng := solve.NewCentredMoments[float32](size, outputs), rand.New(rand.NewPCG(0, 0))
	v.mean = make([]float32, size)
	share := 1 / float32(blocks*rows) // of a sample in a mean
	var tmp arena
	for block := range blocks {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		tmp.reset()
		x := v.model.jittered(set, block*rows, rows, rng)
		h, err := forwardAll(&tmp, layers, x)
		if err != nil {
			return nil, err
		}
		pairs := tmp.matrix(rows, size)
		for i := range rows {
			pair := pairs.Row(i)
			copy(pair, h[v.index+1].Row(i))
			copy(pair[v.width:], h[v.index].Row(i))
			mat.Axpy(v.mean, share, pair)
			first, second := topTwo(pair[:v.width])
			v.winner, v.runnerUp = v.winner+share*first, v.runnerUp+share*second
		}
		moments.Add(pairs, x.Slice(0, rows, 0, outputs))
	}
	return moments, nil
}

func topTwo(z []float32) (first, second float32) {
	first, second = -math.MaxFloat32, -math.MaxFloat32
	for _, v := range z {
		if v > second {
			first, second = max(first, v), min(first, v)
		}
	}
	return first, second
}

// jittered returns scaled samples from lo on, going round the set as often as it
// takes. Each has a little noise added, so that even the prior of a few samples
// rules no input out.
func (m *Model) jittered(set *data.Set, lo, rows int, rng *rand.Rand) *Matrix {
	x, sample := gaussian(rng, rows, set.Features(), 0.1), make([]float32, set.Features())
	for i := range rows {
		set.Read(sample, (lo+i)%set.Len())
		m.Scaling.Apply(sample)
		mat.Axpy(x.Row(i), 1, sample)
	}
	return x
}

// stiffness returns R. It is constant over z and over u, and in proportion to the
// variance of each as a whole, so that the two count alike whatever their scales.
func stiffness(gram *Matrix, width int) *Matrix {
	const share = 0.03 // of the mean variance of an entry of z
	r := mat.New[float32](gram.Dims())
	for _, part := range [][2]int{{0, width}, {width, gram.Rows()}} {
		total := 1e-6 // in case no unit ever fires
		for j := part[0]; j < part[1]; j++ {
			total += float64(gram.At(j, j))
		}
		for j := part[0]; j < part[1]; j++ {
			r.Set(j, j, float32(share*total/float64(width)))
		}
	}
	return r
}

// A tone stretches an image's contrast about a pivot, and clips it to black and white.
type tone struct{ stretch, pivot, black, white float32 }

func (t tone) bounded() bool { return t.white <= math.MaxFloat32 }

func (t tone) apply(x []float32) {
	for j, v := range x {
		x[j] = min(max(v+t.stretch*(v-t.pivot), t.black), t.white)
	}
}

// learnTone chooses the tone that best restores a few samples. Regression hedges
// toward grey, which is wrong for images that are mostly black or white.
func (v *Inverter) learnTone(ctx context.Context, set *data.Set) error {
	plain := v.tone
	if v.readout == nil || !plain.bounded() {
		return nil
	}
	set = set.Sample(32, 0)
	x := set.Matrix(0, set.Len())
	h, err := v.model.Activations(x)
	if err != nil {
		return err
	}
	rebuilt, err := v.Invert(ctx, h[v.index+1])
	if err != nil {
		return err
	}
	least := distance(rebuilt, x, nil)
	for _, stretch := range []float32{0.15, 0.3, 0.45, 0.6} {
		for _, grey := range []float32{0.2, 0.35, 0.5, 0.65, 0.8} {
			t, toned := tone{stretch, plain.black + grey*(plain.white-plain.black), plain.black, plain.white}, rebuilt.Clone()
			t.apply(toned.Values())
			if d := distance(toned, x, nil); d < least {
				v.tone, least = t, d
			}
		}
	}
	return nil
}
