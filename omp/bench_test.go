package omp

import (
	"fmt"
	"testing"
)

// Shapes are length × atoms. Signals are Gaussian noise, as in testdata/peers/omp.py.
var shapes = []struct{ length, atoms, k, signals int }{
	{64, 256, 8, 20000},
	{256, 1024, 32, 2000},
	{1000, 2000, 666, 48},
	{3000, 4000, 1333, 12},
}

func benchmark(b *testing.B, method Method, leastSignals int) {
	for _, s := range shapes {
		b.Run(fmt.Sprintf("%dx%d_K%d", s.length, s.atoms, s.k), func(b *testing.B) {
			rng, o := seeded(1), Options{K: s.k, Method: method}
			d := dictionary(b, gaussian[float32](rng, s.atoms, s.length))
			signals := gaussian[float32](rng, max(s.signals, leastSignals), s.length)
			encode(b, d, signals.RowRange(0, 4), o) // makes what is made once
			for b.Loop() {
				encode(b, d, signals, o)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*signals.Rows()), "ms/signal")
		})
	}
}

func BenchmarkExact(b *testing.B) { benchmark(b, Exact, 0) }
func BenchmarkIHT(b *testing.B)   { benchmark(b, IHT, 480) }
func BenchmarkHTP(b *testing.B)   { benchmark(b, HTP, 480) }
