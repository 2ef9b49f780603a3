package patch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/omp"
	"github.com/cstp/cstp/svd"
)

// These were chosen on validation data from MNIST and CIFAR-10.
const (
	workingSide = 28   // larger images shrink toward this
	contrast    = 0.05 // in units of the pixels' variance
	whiteFloor  = 0.1  // added to each variance before whitening
	threshold   = 0.5  // in units of the codes' deviation
	rounds      = 6    // of dictionary learning
)

// ErrNoShape is the error for samples that are not images.
var ErrNoShape = errors.New("patch: the samples have no image shape")

var errFlat = errors.New("patch: the images are flat, so there are no atoms to learn")

// Config holds the settings of [Learn]. A zero field takes its default.
type Config struct {
	Atoms int // 256 by default
	// Size is the side of a patch, after an image whose sides are 56 pixels or
	// more has been shrunk by a whole factor. The default depends on the shape.
	Size   int
	Grid   int  // cells along each side; 3 by default
	Mirror bool // see [Settings]
	Seed   uint64
}

// settings returns the geometry for images of a shape.
func (c Config) settings(shape data.Shape) Settings {
	s := Settings{Shape: shape, Gain: 1, Contrast: contrast, Threshold: threshold, Mirror: c.Mirror}
	s.Shrink = max(1, min(shape.Height, shape.Width)/workingSide)
	image := s.shrunk()
	// A grey patch needs more pixels than a coloured one to tell as much.
	size := 4
	if shape.Channels == 1 {
		size = 9
	}
	for size > 1 && size*size*shape.Channels > MaxPatchLen/4 { // whitening is cubic in a patch's length
		size--
	}
	size = cmp.Or(c.Size, min(size, max(3, max(image.Height, image.Width)/3)))
	s.Patch = square(size, image, c.Size == 0)
	s.Grid = square(cmp.Or(c.Grid, 3), s.positions(), c.Grid == 0)
	return s
}

// square returns side×side, cut to fit within bound if it is a default or fits one way.
func square(side int, bound Extent, isDefault bool) Extent {
	if !isDefault && side > max(bound.Height, bound.Width) {
		return Extent{side, side}
	}
	return Extent{min(side, bound.Height), min(side, bound.Width)}
}

// Learn fits a layer to random patches of a set's images, and ignores their
// labels. progress, if not nil, is called after each round.
func Learn(ctx context.Context, set *data.Set, config Config, progress func(done, total int)) (*Layer, error) {
	l, atoms := &Layer{Settings: config.settings(set.Schema().Shape)}, cmp.Or(config.Atoms, 256)
	if err := l.check(atoms); err != nil {
		return nil, err
	}
	if set.Len() == 0 {
		return nil, errors.New("patch: there are no images to learn from")
	}
	if atoms > omp.MaxAtoms {
		return nil, fmt.Errorf("patch: %d atoms, over the limit of %d", atoms, omp.MaxAtoms)
	}
	l.Offset, l.Gain = pixelScale(set.Sample(max(1, 1<<21/set.Features()), config.Seed))
	rng := rand.New(rand.NewPCG(config.Seed, 1))
	patches, err := l.randomPatches(ctx, set, min(max(2000, 100*atoms), 200_000, 1<<25/l.patchLen()), rng)
	if err != nil {
		return nil, err
	}
	w, err := whitening(ctx, patches)
	if err != nil {
		return nil, err
	}
	white := mat.Product(patches, w)
	d, err := dictionary(ctx, white, atoms, rng, progress)
	if err != nil {
		return nil, err
	}
	l.Filters = mat.Product(d, w)
	// Give the codes a deviation of one: mean z² = trace(D·C·Dᵀ) / atoms.
	spread := mat.Dot(mat.Product(d, covariance(white)).Values(), d.Values()) / float32(atoms)
	mat.Scale(l.Filters.Values(), 1/sqrt(spread))
	return l, l.Validate()
}

// pixelScale returns the mean of all pixels, and one over their deviation.
func pixelScale(set *data.Set) (offset, gain float32) {
	pixels := set.Matrix(0, set.Len()).Values()
	var mean, variance float64
	for _, v := range pixels {
		mean += float64(v)
	}
	mean /= float64(len(pixels))
	for _, v := range pixels {
		variance += (float64(v) - mean) * (float64(v) - mean)
	}
	if variance == 0 {
		return float32(mean), 1
	}
	return float32(mean), float32(min(math.Sqrt(float64(len(pixels))/variance), math.MaxFloat32))
}

// randomPatches returns normalised patches, several from each image that it reads.
func (s Settings) randomPatches(ctx context.Context, set *data.Set, count int, rng *rand.Rand) (*mat.Dense[float32], error) {
	perImage := 10 * s.Shrink * s.Shrink
	patches, c, image := mat.New[float32](count, s.patchLen()), newCutter(s), make([]float32, set.Features())
	for i := range count {
		if i%perImage == 0 {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			set.Read(image, rng.IntN(set.Len()))
			c.load(image)
		}
		c.cut(patches.Row(i), rng.IntN(s.positions().Height), rng.IntN(s.positions().Width))
	}
	return patches, nil
}

// whitening returns the symmetric projection (C + εI)^−½, for the patches'
// covariance C. Without it, atoms would be spent on the few smoothest shapes.
func whitening(ctx context.Context, patches *mat.Dense[float32]) (*mat.Dense[float32], error) {
	c, err := svd.Jacobi(ctx, covariance(patches))
	if err != nil {
		return nil, err
	}
	scaled := c.V.T().Clone()
	scaled.EachRow(func(i int, row []float32) { mat.Scale(row, 1/sqrt(c.S[i]+whiteFloor)) })
	return mat.Product(c.V, scaled), nil
}

// covariance is taken about zero, since the layer treats both signs alike.
func covariance(x *mat.Dense[float32]) *mat.Dense[float32] {
	c := mat.New[float32](x.Cols(), x.Cols())
	mat.MulAdd(c, 1/float32(x.Rows()), x.T(), x)
	return c
}

// dictionary learns unit atoms that explain each row of x with one atom. It
// starts from random rows, and alternates between the codes Z, by OMP, and
// D ← D + Zᵀ·X. An atom that no row chose stays as it was.
func dictionary(ctx context.Context, x *mat.Dense[float32], atoms int, rng *rand.Rand, progress func(done, total int)) (*mat.Dense[float32], error) {
	var lively []int // rows that are more than rounding error
	for _, i := range rng.Perm(x.Rows()) {
		if mat.Norm(x.Row(i)) > 0.01 {
			lively = append(lively, i)
		}
	}
	if len(lively) == 0 {
		return nil, errFlat
	}
	d, sums := mat.New[float32](atoms, x.Cols()), mat.New[float32](atoms, x.Cols())
	d.EachRow(func(i int, atom []float32) {
		seed := x.Row(lively[i%len(lively)])
		mat.Axpy(atom, 1/mat.Norm(seed), seed)
	})
	for round := range rounds {
		coder, err := omp.NewDictionary(ctx, d)
		if err != nil {
			return nil, err
		}
		codes, err := coder.Encode(ctx, x, omp.Options{K: 1})
		if err != nil {
			return nil, err
		}
		codes.Transpose().Mul(sums, x)
		d.EachRow(func(i int, atom []float32) {
			mat.Axpy(atom, 1, sums.Row(i))
			mat.Scale(atom, 1/mat.Norm(atom))
		})
		if progress != nil {
			progress(round+1, rounds)
		}
	}
	return d, nil
}
