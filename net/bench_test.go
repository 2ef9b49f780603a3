package net

import (
	"fmt"
	"testing"

	"github.com/cstp/cstp/data"
)

// BenchmarkPredict runs the paper's largest MNIST network, with random weights.
// testdata/peers/network.py times the same in NumPy.
func BenchmarkPredict(b *testing.B) {
	layer := func(m, n int) *Layer {
		return &Layer{W: Full{gaussian(seeded(1), m, n, 0.02)}, D: Full{gaussian(seeded(2), m, m, 0.02)}, K: m / 2}
	}
	x := gaussian(seeded(3), 10000, 784, 1)
	model := &Model{
		Schema:     data.Schema{Features: 784, Classes: make([]string, 10)},
		Scaling:    Scaling{x.Row(0), x.Row(1)},
		Layers:     []*Layer{layer(4000, 784), layer(3000, 4000)},
		Classifier: &Layer{W: Full{gaussian(seeded(4), 10, 3000, 0.02)}},
	}
	for _, samples := range []int{1, 10000} {
		b.Run(fmt.Sprint(samples), func(b *testing.B) {
			model.prepared(samples)
			for b.Loop() {
				must(model.Predict(x.RowRange(10000-samples, 10000)))
			}
		})
	}
}
