package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"time"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/kernel"
	"github.com/cstp/cstp/omp"
	"github.com/cstp/cstp/solve"
	"github.com/cstp/cstp/sparse"
	"github.com/cstp/cstp/svd"
)

var benchCommand = &command{
	name: "bench", summary: "time the numerical routines on this machine",
	details:  "Each figure is the best of the runs that fit in a third of a second, on random input and every core.",
	examples: []string{"cstp bench", "cstp bench -kernel go -size 500"},
	run:      bench,
}

// A timing is one routine, ready to run, and how to turn its seconds into a rate.
type timing struct {
	name string
	rate func(seconds float64) string
	work func() error
}

func bench(c *call) error {
	name := c.flags.String("kernel", kernel.Name(), "instruction `set`: "+strings.Join(kernel.Names(), " or "))
	n := c.flags.Int("size", 1000, "`side` of the matrices")
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	if *n < 16 || *n > 8000 {
		return usagef("-size must be from 16 to 8000")
	}
	if err := kernel.Use(*name); err != nil {
		return usageError{err}
	}
	c.printf("kernel %s, %d cores, %s/%s, %s\n\n", kernel.Name(), runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	single, err := timings[float32](c, *n)
	if err != nil {
		return err
	}
	double, err := timings[float64](c, *n)
	if err != nil {
		return err
	}
	rows := []string{"routine\tfloat32\tfloat64"}
	for i := range single {
		c.progress.update("timing", i, len(single))
		row := single[i].name
		for _, t := range []timing{single[i], double[i]} {
			best := math.Inf(1)
			for start := time.Now(); math.IsInf(best, 1) || time.Since(start) < time.Second/3; {
				began := time.Now()
				if err := cmp.Or(c.ctx.Err(), t.work()); err != nil {
					return err
				}
				best = min(best, time.Since(began).Seconds())
			}
			row += "\t" + t.rate(best)
		}
		rows = append(rows, row)
	}
	c.table(rows)
	return nil
}

func timings[T mat.Float](c *call, n int) ([]timing, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	random := func(rows, cols int) *mat.Dense[T] {
		values := make([]T, rows*cols)
		for i := range values {
			values[i] = T(rng.NormFloat64())
		}
		return mat.FromSlice(rows, cols, values)
	}
	flops := func(count float64) func(float64) string {
		return func(seconds float64) string { return fmt.Sprintf("%.1f GFLOP/s", count/seconds/1e9) }
	}
	each := func(count int, unit string) func(float64) string {
		return func(seconds float64) string { return fmt.Sprintf("%.3g ms%s", 1e3*seconds/float64(count), unit) }
	}
	sure := func(work func()) func() error { return func() error { work(); return nil } }

	const signals = 16
	a, b, out, tall := random(n, n), random(n, n), mat.New[T](n, n), random(2*n, n)
	gram, targets, cube := mat.Product(tall.T(), tall), random(2*n, 10), math.Pow(float64(n), 3)
	atoms, err := omp.NewDictionary(c.ctx, tall)
	if err != nil {
		return nil, err
	}
	w, err := sparse.Regular[T](rng, n, n, 0.04)
	if err != nil {
		return nil, err
	}
	square := fmt.Sprintf(", %d×%[1]d", n)
	return []timing{
		{"product" + square, flops(2 * cube), sure(func() { mat.Mul(out, a, b) })},
		{"symmetric product" + square, flops(cube), sure(func() { mat.SymMul(out, a) })},
		{"matrix times vector" + square, flops(2 * cube / float64(n)), sure(func() { mat.MulVec(out.Row(0), a, b.Row(0)) })},
		{"sparse product, density 0.04" + square, flops(2 * float64(w.NNZ()) * float64(n)), sure(func() { w.Project(out, a) })},
		{"top-k, a third of each row" + square, each(1, ""), sure(func() {
			out.EachRow(func(i int, row []T) { mat.TopKAbs(row[:copy(row, a.Row(i))], n/3) })
		})},
		{"Cholesky" + square, flops(cube / 3), func() error { return only(solve.Cholesky(c.ctx, gram)) }},
		{fmt.Sprintf("ridge, %d×%d, 10 outputs", 2*n, n), each(1, ""), func() error { return only(solve.Ridge(c.ctx, tall, targets, 1)) }},
		{"polar factor" + square, each(1, ""), func() error { return only(svd.Polar(c.ctx, a)) }},
		{"Jacobi SVD" + square, each(1, ""), func() error { return only(svd.Jacobi(c.ctx, a)) }},
		{fmt.Sprintf("exact OMP, %d×%d, K = %d", n, 2*n, 2*n/3), each(signals, " a signal"), func() error {
			return only(atoms.Encode(c.ctx, a.RowRange(0, signals), omp.Options{K: 2 * n / 3}))
		}},
	}, nil
}

// only drops a result and keeps its error.
func only[R any](_ R, err error) error { return err }
