package sparse_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// cosines returns the DCT matrix from its definition.
func cosines(n int) *mat.Dense[float64] {
	d := mat.New[float64](n, n)
	for k := range n {
		for j := range n {
			d.Set(k, j, math.Sqrt(2/float64(n))*math.Cos(math.Pi*float64(k*(2*j+1)%(4*n))/float64(2*n)))
		}
	}
	mat.Scale(d.Row(0), 1/math.Sqrt2)
	return d
}

func TestDCTMatchesItsDefinition(t *testing.T) {
	t.Run("float32", testDCT[float32])
	t.Run("float64", testDCT[float64])
}

func testDCT[T mat.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	check := func(what string, got *mat.Dense[T], want *mat.Dense[float64]) {
		t.Helper()
		for i := range got.Rows() {
			for j, v := range got.Row(i) {
				if !(math.Abs(float64(v)-want.At(i, j)) <= 100*float64(mat.Epsilon[T]())) {
					t.Fatalf("%s, %d×%d: (%d, %d) is %v, want %v", what, got.Rows(), got.Cols(), i, j, v, want.At(i, j))
				}
			}
		}
	}
	// 127 is the largest radix; 131, 257 and 262 = 2·131 go through the convolution.
	for _, n := range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 30, 64, 127, 131, 250, 257, 262} {
		d, want := sparse.NewDCT[T](n), cosines(n)
		check("Dense", d.Dense(), want)
		for _, samples := range []int{0, 1, 3, 4, 70} {
			x, exact := mat.New[T](samples, n), mat.New[float64](samples, n)
			for i := range samples * n {
				x.Set(i/n, i%n, T(2*rng.Float64()-1))
			}
			mat.Convert(exact, x)
			got := mat.New[T](samples, n+3).Slice(0, samples, 1, n+1)
			d.Project(got, x)
			check("Project", got, mat.Product(exact, want.T()))
			d.BackProject(got, x)
			check("BackProject", got, mat.Product(exact, want))
		}
	}
}

func ExampleDCT() {
	spectrum := mat.New[float64](1, 3)
	sparse.NewDCT[float64](3).Project(spectrum, mat.FromSlice(1, 3, []float64{4, 1, 1}))
	fmt.Printf("%.3f\n", spectrum.Row(0))
	// Output: [3.464 2.121 1.225]
}

func BenchmarkDCT(b *testing.B) {
	for _, n := range []int{500, 4000, 4001} {
		d := sparse.NewDCT[float32](n)
		for _, samples := range []int{1, 512} {
			x, y := mat.New[float32](samples, n), mat.New[float32](samples, n)
			b.Run(fmt.Sprintf("n=%d/samples=%d", n, samples), func(b *testing.B) {
				for b.Loop() {
					d.Project(y, x)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*samples), "µs/sample")
			})
		}
	}
}
