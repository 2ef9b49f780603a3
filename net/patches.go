package net

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net/patch"
)

// A patchTrainer fits what comes behind a patch layer.
type patchTrainer struct {
	Config
	ctx         context.Context
	layer       *patch.Layer
	shifts      *rand.Rand
	done, total int // images through the layer
}

// trainWithPatches learns a patch layer, and then the ridge classifier or the
// dense cascade on its features.
func trainWithPatches(ctx context.Context, set *data.Set, config Config) (*Model, error) {
	if err := config.checkRidge(set); err != nil {
		return nil, err
	}
	layer, err := patch.Learn(ctx, set,
		patch.Config{Atoms: config.Patches, Size: config.PatchSize, Grid: config.PatchGrid, Mirror: config.Flips, Seed: config.Seed},
		func(done, total int) { config.report(PhaseDictionary, 0, done, total) })
	if errors.Is(err, patch.ErrNoShape) {
		return nil, fmt.Errorf("%w: give one with -shape HEIGHTxWIDTHxCHANNELS, or in Go with Set.WithShape", err)
	} else if err != nil {
		return nil, err
	}
	config.PatchSize, config.PatchGrid = max(layer.Patch.Height, layer.Patch.Width), max(layer.Grid.Height, layer.Grid.Width)
	t := &patchTrainer{Config: config, ctx: ctx, layer: layer, shifts: config.source(forShifts, 0)}
	fit := t.ridgeClassifier
	if len(config.Layers) > 0 {
		fit = t.cascade
	}
	model, err := fit(set)
	if err != nil {
		return nil, err
	}
	model.Patch, model.Schema = layer, set.Schema()
	return model, model.check()
}

// cascade trains dense layers on the features of all images, which it keeps in memory.
func (t *patchTrainer) cascade(set *data.Set) (*Model, error) {
	t.total = t.copies() * set.Len()
	if t.Validation != nil {
		t.total += t.Validation.Len()
	}
	if err := t.checkMemory(4 * float64(t.total) * float64(t.layer.Features())); err != nil {
		return nil, err
	}
	features, err := t.featureSet(set, t.copies())
	if err == nil && t.Validation != nil {
		t.Validation, err = t.featureSet(t.Validation, 1)
	}
	if err != nil {
		return nil, err
	}
	return trainCascade(t.ctx, features, t.Config)
}

// copies is the number of times that training sees an image: as it is, and perhaps moved.
func (t *patchTrainer) copies() int {
	if t.Shifts {
		return 2
	}
	return 1
}

// eachFeatures gives use the features of each block of images, with their classes.
// Every copy of the set after the first is of moved images.
func (t *patchTrainer) eachFeatures(set *data.Set, copies int, use func(x *Matrix, labels []int)) error {
	var tmp arena
	for pass := range copies {
		for lo, images := range set.Blocks(t.ctx) {
			tmp.reset()
			x, labels := tmp.matrix(images.Rows(), t.layer.Features()), make([]int, images.Rows())
			for i := range labels {
				if labels[i] = set.Label(lo + i); pass > 0 {
					shift(images.Row(i), t.layer.Shape, t.shifts)
				}
			}
			if err := t.layer.Forward(t.ctx, x, images); err != nil {
				return err
			}
			use(x, labels)
			t.done += len(labels)
			t.report(PhasePatches, 0, t.done, t.total)
		}
	}
	return t.ctx.Err()
}

// featureSet returns the features of a set's images, with the same classes.
func (t *patchTrainer) featureSet(set *data.Set, copies int) (*data.Set, error) {
	all, names := mat.New[float32](copies*set.Len(), t.layer.Features()), []string(nil)
	err := t.eachFeatures(set, copies, func(x *Matrix, labels []int) {
		mat.Copy(all.RowRange(len(names), len(names)+len(labels)), x)
		for _, class := range labels {
			names = append(names, set.Classes()[class])
		}
	})
	if err != nil {
		return nil, err
	}
	features, err := data.New(all, names)
	if err != nil {
		return nil, fmt.Errorf("the patch layer's features: %w", err)
	}
	return features.Relabel(set.Classes()), nil
}

// shift moves an image at random by up to a fourteenth of each side, or one
// pixel. The edge is repeated into the gap.
func shift(image []float32, shape data.Shape, rng *rand.Rand) {
	step := func(side int) int {
		most := max(1, side/14)
		return rng.IntN(2*most+1) - most
	}
	from, dy, dx := slices.Clone(image), step(shape.Height), step(shape.Width)
	for pixel := range shape.Height * shape.Width {
		y := min(max(pixel/shape.Width+dy, 0), shape.Height-1)
		x := min(max(pixel%shape.Width+dx, 0), shape.Width-1)
		copy(image[pixel*shape.Channels:][:shape.Channels], from[(y*shape.Width+x)*shape.Channels:])
	}
}
