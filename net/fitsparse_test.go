package net

import (
	"fmt"
	"math"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

func TestASparseBatchFitStopsAtTheLowestPointOfItsLine(t *testing.T) {
	const m, n, batch, weight = 70, 20, 30, 40
	w := must(sparse.Gaussian[float32](seeded(1), m, n, 0.1)) // with empty rows
	clear(weights(w))
	layer := &Layer{W: w, D: sparse.NewDCT[float32](m)}
	h, delta := gaussian(seeded(2), batch, n, 1), gaussian(seeded(3), batch, m, 1)
	loss := new(trainer).fitSparseBatch(batchFit{layer: layer, h: h, weight: weight}, w, delta, 1)

	left := distance(delta, project(layer, h), nil)
	if math.Abs(loss.Part/left-1) > 1e-4 || !(left < 0.99*loss.Whole) {
		t.Errorf("the fit reports %+v, and leaves %v", loss, left)
	}
	// There, each row's new gradient is at right angles to its step.
	gradient := w.Clone()
	mat.Scale(weights(gradient), -weight*float32(w.NNZ())/m/n)
	full := mat.Product(layer.undoDictionary(delta).T(), h)
	mat.MulAdd(full, -1, project(w, h).T(), h)
	for i := range full.Rows() {
		inputs, row := gradient.Row(i)
		for e, j := range inputs {
			row[e] += full.At(i, int(j))
		}
	}
	for i := range m {
		_, step := w.Row(i)
		if _, g := gradient.Row(i); math.Abs(float64(mat.Dot(g, step))) > 1e-4*batch*square(step) {
			t.Errorf("row %d stepped by %v, and its gradient is now %v", i, step, g)
		}
	}
}

// BenchmarkDensity sets a sparse 784-2000-1000-10 network beside the dense one,
// both without D: the time to train on 2,560 samples or to predict them, and the
// size of the file.
func BenchmarkDensity(b *testing.B) {
	x, labels := blobs(2560, 784, 10)
	set := must(data.New(x, labels))
	for _, density := range []float64{1, 0.04} {
		config := Config{Layers: []int{2000, 1000}, Density: []float64{density}, Dictionary: DictionaryNone, Passes: 1}
		model := must(Train(background, set, config))
		b.Run(fmt.Sprint("Train/", density), func(b *testing.B) {
			for b.Loop() {
				must(Train(background, set, config))
			}
			b.ReportMetric(float64(len(fileBytes(model)))/1e6, "MB/file")
		})
		for _, samples := range []int{1, x.Rows()} {
			b.Run(fmt.Sprintf("Predict%d/%v", samples, density), func(b *testing.B) {
				model.prepared(samples)
				for b.Loop() {
					must(model.Predict(x.RowRange(0, samples)))
				}
			})
		}
	}
}
