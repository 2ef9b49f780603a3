package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// The operands are small integers, so every sum is exact in any order and
// results must equal the reference. Whole buffers are compared, which catches
// a store outside the operand.

func integers[T Float](rng *rand.Rand, n int) []T {
	x := make([]T, n)
	for i := range x {
		x[i] = T(rng.IntN(15) - 7)
	}
	return x
}

// onEachSet runs a test in both float types on every instruction set here.
func onEachSet(t *testing.T, single, double func(*testing.T)) {
	defer Use(Name())
	for _, name := range Names() {
		if err := Use(name); err != nil {
			t.Fatal(err)
		}
		t.Run(name+"/float32", single)
		t.Run(name+"/float64", double)
	}
}

func TestStrip(t *testing.T) { onEachSet(t, testStrip[float32], testStrip[float64]) }

func testStrip[T Float](t *testing.T) {
	rng, width := rand.New(rand.NewPCG(1, 2)), TileCols[T]()
	for rows := 1; rows <= TileRows; rows++ {
		for cols := 1; cols <= 2*width+1; cols++ {
			s := Strip[T]{Rows: rows, Cols: cols, Depth: 1 + rng.IntN(11), Alpha: T(rng.IntN(5) - 2), Add: rng.IntN(2) == 0}
			s.CRow, s.ARow, s.AStep = cols+rng.IntN(3), s.Depth+rng.IntN(3), 1
			if rng.IntN(2) == 0 {
				s.ARow, s.AStep = 1, rows+rng.IntN(3)
			}
			s.A = integers[T](rng, rows*s.ARow+s.Depth*s.AStep)
			s.B = integers[T](rng, 3*width*s.Depth)
			s.C = integers[T](rng, (TileRows+1)*s.CRow+width)
			s.Spare = integers[T](rng, TileRows*width)
			want := slices.Clone(s.C)
			for i := range rows {
				for j := range cols {
					var sum T
					for p := range s.Depth {
						sum += s.A[i*s.ARow+p*s.AStep] * s.B[(j/width*s.Depth+p)*width+j%width]
					}
					if !s.Add {
						want[i*s.CRow+j], s.C[i*s.CRow+j] = 0, T(math.NaN())
					}
					want[i*s.CRow+j] += s.Alpha * sum
				}
			}
			if s.Run(); !slices.Equal(s.C, want) {
				t.Fatalf("%d×%d, depth %d: got %v, want %v", rows, cols, s.Depth, s.C, want)
			}
		}
	}
}

func TestTranspose(t *testing.T) { onEachSet(t, testTranspose[float32], testTranspose[float64]) }

func testTranspose[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for rows := range 35 {
		for cols := range 11 {
			src, dst := integers[T](rng, 13*36), integers[T](rng, 12*36)
			want := slices.Clone(dst)
			for i := range rows * cols {
				want[i%cols*36+i/cols] = src[i/cols*13+i%cols]
			}
			if Transpose(dst, 36, src, 13, rows, cols); !slices.Equal(dst, want) {
				t.Fatalf("%d×%d: got %v, want %v", rows, cols, dst, want)
			}
		}
	}
}

func TestVectorKernels(t *testing.T) { onEachSet(t, testVectors[float32], testVectors[float64]) }

func testVectors[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for n := 0; n < 300; n += 1 + n/16 {
		const stride = 320
		x, y, m := integers[T](rng, n+20)[1:], integers[T](rng, n), integers[T](rng, 4*stride)
		updates := func(name string, kernel func(x []T), element func(i int) T) {
			got, want := slices.Clone(x), slices.Clone(x)
			for i := range n {
				want[i] = element(i)
			}
			if kernel(got[:n]); !slices.Equal(got, want) {
				t.Fatalf("%s of %d: got %v, want %v", name, n, got, want)
			}
		}
		sums := func(name string, got T, term func(i int) T) {
			var want T
			for i := range n {
				want += term(i)
			}
			if got != want {
				t.Fatalf("%s of %d: got %v, want %v", name, n, got, want)
			}
		}
		when := func(condition bool, v T) T {
			if condition {
				return v
			}
			return 0
		}
		updates("Axpy", func(x []T) { Axpy(x, y, 3) }, func(i int) T { return x[i] + 3*y[i] })
		updates("Scale", func(x []T) { Scale(x, -2) }, func(i int) T { return -2 * x[i] })
		updates("MulElem", func(x []T) { MulElem(x, m, y) }, func(i int) T { return m[i] * y[i] })
		updates("Rotate x", func(x []T) { Rotate(x, slices.Clone(y), 2, 3) }, func(i int) T { return 2*x[i] + 3*y[i] })
		updates("Rotate y", func(x []T) { Rotate(slices.Clone(y), x, 2, 3) }, func(i int) T { return 2*x[i] - 3*y[i] })
		updates("AddRows", func(x []T) { AddRows(x, m, stride, []int32{3, 0, 3}, []T{2, 5, -1}) },
			func(i int) T { return x[i] + 5*m[i] + m[3*stride+i] })
		updates("KeepAbove", func(x []T) { KeepAbove(x, y, false, -2) }, func(i int) T { return when(y[i] > -2, x[i]) })
		updates("KeepAbove abs", func(x []T) { KeepAbove(x, y, true, 2) }, func(i int) T { return when(y[i]*y[i] > 4, x[i]) })
		sums("Dot", Dot(x[:n], y), func(i int) T { return x[i] * y[i] })
		dots := make([]T, 6)
		DotRows(dots, m, 101, y)
		for row, got := range dots {
			sums("DotRows", got, func(i int) T { return m[101*row+i] * y[i] })
		}
		sums("CountAbove", T(CountAbove(y, false, -2)), func(i int) T { return when(y[i] > -2, 1) })
		sums("CountAbove abs", T(CountAbove(y, true, 2)), func(i int) T { return when(y[i]*y[i] > 4, 1) })
		for i := range y {
			y[i] = -T(8 + i)
			if got := MaxAbs(y); got != -y[i] {
				t.Fatalf("MaxAbs of %d misses element %d: got %v", n, i, got)
			}
		}
	}
}

func TestBoundsAreCheckedBeforeAssemblyRuns(t *testing.T) {
	long, short := make([]float32, 128), make([]float32, 64)
	for name, call := range map[string]func(){
		"Dot":          func() { Dot(long, short) },
		"late row":     func() { AddRows(short, long, 64, []int32{2}, short) },
		"negative row": func() { AddRows(short, long, 64, []int32{-1}, short) },
		"Transpose":    func() { Transpose(short, 8, long, 16, 8, 16) },
		"Strip":        func() { (&Strip[float32]{Rows: 6, Cols: 64, Depth: 1, CRow: 64, C: long, A: long, B: long}).Run() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func ExampleUse() {
	defer Use(Name())
	err := Use("go")
	fmt.Println(Name(), err)
	// Output: go <nil>
}
