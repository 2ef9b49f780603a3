package mat

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/cstp/cstp/mat/kernel"
)

// testdata/peers/mat.py times the same rows in NumPy, and also takes the best run.

var kernelFlag = flag.String("kernel", kernel.Name(), "the instruction set that benchmarks use")

// best returns the seconds of work's fastest run.
func best(b *testing.B, work func()) float64 {
	if err := kernel.Use(*kernelFlag); err != nil {
		b.Fatal(err)
	}
	fastest := math.Inf(1)
	for b.Loop() {
		start := time.Now()
		work()
		fastest = min(fastest, time.Since(start).Seconds())
	}
	return fastest
}

func BenchmarkMul(b *testing.B) {
	b.Run("float32", benchmarkMul[float32])
	b.Run("float64", benchmarkMul[float64])
}

func benchmarkMul[T Float](b *testing.B) {
	for _, s := range []struct {
		m, k, n int
		form    string // N plain, T transposed, S the transpose of the other factor
	}{
		{500, 500, 500, "NN"}, {1000, 1000, 1000, "NN"}, {2000, 2000, 2000, "NN"}, {4000, 4000, 4000, "NN"},
		{1001, 1003, 997, "NN"}, {2048, 2048, 2048, "NN"},
		{2000, 2000, 2000, "NT"}, {2000, 2000, 2000, "TN"}, {2000, 2000, 2000, "TT"}, {501, 503, 499, "TT"},
		{60000, 784, 500, "NN"}, {64, 3000, 10, "NN"}, {4000, 4000, 1, "NN"}, {1, 4000, 4000, "NN"},
		{2000, 4000, 2000, "TS"},
	} {
		b.Run(fmt.Sprintf("%dx%dx%d%s", s.m, s.k, s.n, s.form), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 1))
			factor := func(rows, cols int, form byte) Matrix[T] {
				if form == 'T' {
					return random[T](rng, cols, rows).T()
				}
				return random[T](rng, rows, cols)
			}
			x, y, c := factor(s.m, s.k, s.form[0]), factor(s.k, s.n, s.form[1]), New[T](s.m, s.n)
			flops, work := 2*float64(s.m)*float64(s.k)*float64(s.n), func() { Mul(c, x, y) }
			if s.form[1] == 'S' {
				flops, work = flops/2, func() { SymMul(c, x) }
			}
			b.ReportMetric(flops/best(b, work)/1e9, "GFLOP/s")
		})
	}
}

func BenchmarkTopK(b *testing.B) {
	x := random[float32](rand.New(rand.NewPCG(1, 1)), 2000, 4000)
	kept := x.Clone()
	seconds := best(b, func() {
		kept.EachRow(func(i int, row []float32) {
			copy(row, x.Row(i))
			TopKAbs(row, 1333)
		})
	})
	b.ReportMetric(seconds/2000*1e6, "µs/row")
}
