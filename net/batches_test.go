package net

import (
	"math"
	"slices"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

func TestBatchesAddFreshNoiseOfTheGivenDeviation(t *testing.T) {
	set := blobSet(100, 300, 2)
	scaling := must(FitScaling(background, set, ScaleColumns))
	noiseOf := func(pass int) *Matrix {
		load := func(noise float64) *Matrix {
			run := &trainer{Config: Config{Batch: 100, Noise: noise}, set: set, model: &Model{Scaling: scaling}}
			x, _ := run.batches().load(nil, pass, 0)
			return x
		}
		noise := load(0.5)
		mat.Axpy(noise.Values(), -1, load(0).Values())
		return noise
	}
	first, second := noiseOf(0), noiseOf(1)
	if deviation := math.Sqrt(energy(first.Values()) / 30000); math.Abs(deviation-0.5) > 0.02 {
		t.Errorf("the deviation is %v, want 0.5", deviation)
	}
	// Two independent rows of 300 have a cosine of about 0.06.
	rows := mat.FromSlice(200, 300, slices.Concat(first.Values(), second.Values()))
	for i := range rows.Rows() {
		for j := range i {
			a, b := rows.Row(i), rows.Row(j)
			if cosine := mat.Dot(a, b) / mat.Norm(a) / mat.Norm(b); cosine > 0.35 {
				t.Fatalf("draws %d and %d have a cosine of %v", j, i, cosine)
			}
		}
	}
}

func TestOnlyAWideNetworkOnImagesGetsNoiseByDefault(t *testing.T) {
	table, wide := blobSet(4, 400, 2), []int{1000, 500}
	images := must(table.WithShape(data.Shape{Height: 20, Width: 20, Channels: 1}))
	for name, c := range map[string]struct {
		set            *data.Set
		config         Config
		dropout, noise float64
	}{
		"wide":          {images, Config{Layers: wide}, 0, 0.7},
		"narrow":        {images, Config{}, 0.2, 0},
		"table":         {table, Config{Layers: wide}, 0.2, 0},
		"dropout given": {images, Config{Layers: wide, Dropout: 0.3}, 0.3, 0},
		"dropout off":   {images, Config{Layers: wide, Dropout: Off}, 0, 0},
		"noise given":   {table, Config{Noise: 0.4}, 0, 0.4},
		"noise off":     {images, Config{Layers: wide, Noise: Off}, 0.2, 0},
		"both given":    {images, Config{Dropout: 0.1, Noise: 0.4}, 0.1, 0.4},
	} {
		if got := c.config.withDefaults(c.set); max(got.Dropout, 0) != c.dropout || max(got.Noise, 0) != c.noise {
			t.Errorf("%s: dropout %v and noise %v", name, got.Dropout, got.Noise)
		}
	}
}
