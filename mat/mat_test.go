package mat

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cstp/cstp/mat/kernel"
)

func random[T Float](rng *rand.Rand, rows, cols int) *Dense[T] {
	m := New[T](rows, cols)
	for i := range m.data {
		m.data[i] = T(rng.NormFloat64())
	}
	return m
}

// framed returns a random matrix and the view inside its one-element border.
func framed[T Float](rng *rand.Rand, rows, cols int) (frame, view *Dense[T]) {
	frame = random[T](rng, rows+2, cols+2)
	return frame, frame.Slice(1, rows+1, 1, cols+1)
}

// operand returns a random matrix that may be a view, transposed, or both.
func operand[T Float](rng *rand.Rand, rows, cols int) Matrix[T] {
	transposed := rng.IntN(2) == 0
	if transposed {
		rows, cols = cols, rows
	}
	_, m := framed[T](rng, rows, cols)
	if rng.IntN(2) == 0 {
		m = m.Clone()
	}
	if transposed {
		return m.T()
	}
	return m
}

func onEachKernel(t *testing.T, single, double func(*testing.T)) {
	defer kernel.Use(kernel.Name())
	for _, name := range kernel.Names() {
		if err := kernel.Use(name); err != nil {
			t.Fatal(err)
		}
		t.Run(name+"/float32", single)
		t.Run(name+"/float64", double)
	}
}

// checkEntry compares got with start + alpha·(a·b)(i, j), within the rounding bound of a sum.
func checkEntry[T Float](t *testing.T, got, start, alpha T, a, b Matrix[T], i, j int) {
	t.Helper()
	m, k := a.Dims()
	want, size := float64(start), math.Abs(float64(start))
	for p := range k {
		term := float64(alpha) * float64(a.At(i, p)) * float64(b.At(p, j))
		want, size = want+term, size+math.Abs(term)
	}
	if !(math.Abs(float64(got)-want) <= float64(k+2)*float64(Epsilon[T]())*size) {
		_, n := b.Dims()
		t.Fatalf("%d×%d×%d (%T, %T): element %d, %d is %v, want %v", m, k, n, a, b, i, j, got, want)
	}
}

func TestMul(t *testing.T) { onEachKernel(t, testMul[float32], testMul[float64]) }

func testMul[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	edges := []int{0, 1, 1, 2, 5, 6, 7, 15, 16, 17, 33, 65}
	shapes := [][3]int{{7, 700, 9}, {1, 700, 300}, {300, 700, 1}, {8, 330, 530}, {4100, 3, 5}, {4100, 3, 5}, {4100, 3, 5}}
	for range 150 {
		shapes = append(shapes, [3]int{edges[rng.IntN(len(edges))], edges[rng.IntN(len(edges))], edges[rng.IntN(len(edges))]})
	}
	for _, s := range shapes {
		m, k, n := s[0], s[1], s[2]
		a, b := operand[T](rng, m, k), operand[T](rng, k, n)
		var right Operand[T] = b
		if rng.IntN(4) == 0 {
			right = Pack(b)
		}
		frame, c := framed[T](rng, m, n)
		if rng.IntN(2) == 0 {
			c = c.Clone()
		}
		border, start, alpha := frame.Clone(), c.Clone(), T(-0.5)
		if rng.IntN(2) == 0 {
			MulAdd(c, alpha, a, right)
		} else {
			Mul(c, a, right)
			start, alpha = New[T](m, n), 1
		}
		for i := range m * n {
			checkEntry(t, c.At(i/n, i%n), start.At(i/n, i%n), alpha, a, b, i/n, i%n)
		}
		Copy(border.Slice(1, m+1, 1, n+1), frame.Slice(1, m+1, 1, n+1))
		if !slices.Equal(frame.data, border.data) {
			t.Fatalf("%d×%d×%d wrote outside its destination", m, k, n)
		}
	}
}

func TestMulAcrossSlabs(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	a, b := random[float32](rng, 1500, 1100).T(), random[float32](rng, 1500, 3)
	c := Product(a, b)
	for i := 0; i < c.rows; i += 7 {
		checkEntry(t, c.At(i, i%3), 0, 1, a, b, i, i%3)
	}
}

func TestSymMul(t *testing.T) { onEachKernel(t, testSymMul[float32], testSymMul[float64]) }

func testSymMul[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, s := range [][2]int{{0, 3}, {1, 1}, {7, 340}, {65, 9}, {150, 17}} {
		n, k := s[0], s[1]
		x := random[T](rng, n, k)
		for _, a := range []Matrix[T]{x, x.T().Clone().T()} {
			_, c := framed[T](rng, n, n)
			SymMul(c, a)
			lower := Identity[T](n)
			MulAddLower(lower, 2, a, x.T())
			for i := range n {
				for j := range i + 1 {
					checkEntry(t, c.At(i, j), 0, 1, a, x.T(), i, j)
					checkEntry(t, lower.At(i, j), T(1-min(i-j, 1)), 2, a, x.T(), i, j)
					if c.At(i, j) != c.At(j, i) {
						t.Fatalf("n = %d: not symmetric at %d, %d", n, i, j)
					}
				}
			}
		}
	}
}

// expiring is a context that is cancelled once it has been asked a few times.
type expiring struct {
	context.Context
	left atomic.Int64
}

func (e *expiring) Err() error {
	if e.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestProductContext(t *testing.T) {
	x := random[float32](rand.New(rand.NewPCG(4, 4)), 20, 3000)
	want := Product(x, x.T())
	for _, product := range []func(context.Context, Matrix[float32], Operand[float32]) (*Dense[float32], error){
		ProductContext[float32], SymProductContext[float32],
	} {
		for _, a := range []Matrix[float32]{x, x.T().Clone().T()} {
			if got, err := product(t.Context(), a, x.T()); err != nil || !slices.Equal(got.Values(), want.Values()) {
				t.Errorf("%T: differs from Product, with error %v", a, err)
			}
			midway := &expiring{Context: t.Context()}
			midway.left.Store(3)
			if got, err := product(midway, a, x.T()); got != nil || err != context.Canceled {
				t.Errorf("%T: a product cancelled midway gave error %v", a, err)
			}
		}
	}
}

func TestProductBitsIgnoreTheNumberOfCores(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	x, w := random[float32](rng, 333, 401), random[float32](rng, 401, 403)
	all := func() []float32 {
		gram := New[float32](401, 401)
		SymMul(gram, x.T())
		return slices.Concat(Product(x, w).data, Product(x.RowRange(0, 1), w).data, gram.data)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := all()
	for _, cores := range []int{2, 5, 16} {
		if runtime.GOMAXPROCS(cores); !slices.Equal(all(), want) {
			t.Errorf("%d cores give other bits than one", cores)
		}
	}
}

func TestOverlapsIsExactForViews(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(5, 5)), New[float64](5, 5)
	view := func() *Dense[float64] {
		r, c := rng.IntN(5), rng.IntN(5)
		return m.Slice(r, r+1+rng.IntN(5-r), c, c+1+rng.IntN(5-c))
	}
	for range 2000 {
		a, b := view(), view()
		m.Zero()
		a.EachRow(func(_ int, row []float64) { copy(row, []float64{1, 1, 1, 1, 1}) })
		if want := slices.Contains(b.Clone().data, 1); a.Overlaps(b) != want {
			t.Fatalf("%v and %v: want %v", a, b, want)
		}
	}
}

func TestMisusePanics(t *testing.T) {
	m := New[float32](2, 2)
	for want, call := range map[string]func(){
		"2×2 and 3×2":     func() { Mul(New[float32](2, 2), m, New[float32](3, 2)) },
		"overlaps":        func() { Mul(m, m, Identity[float32](2)) },
		"3 elements":      func() { FromSlice(2, 2, []float32{1, 2, 3}) },
		"lengths 2 and 1": func() { Dot(m.Row(0), []float32{1}) },
		"some columns":    func() { m.Slice(0, 2, 0, 1).Values() },
		"out of range":    func() { m.At(0, 2) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panicked with %q", got)
				}
			}()
			call()
		})
	}
}

func TestNormAtExtremeScales(t *testing.T) {
	for _, scale := range []float64{0, 0x1p-1070, 0x1p-500, 1, 0x1p1000} {
		if got := Norm([]float64{3 * scale, -4 * scale}); got != 5*scale {
			t.Errorf("float64 at %v: got %v", scale, got)
		}
	}
	for _, scale := range []float32{0x1p-147, 0x1p-70, 0x1p120} {
		if got := Norm([]float32{3 * scale, -4 * scale}); got != 5*scale {
			t.Errorf("float32 at %v: got %v", scale, got)
		}
	}
}

func TestCheckFinite(t *testing.T) {
	m := FromSlice(2, 2, []float32{3e38, 1, 2, 3})
	if err := CheckFinite(m); err != nil {
		t.Error(err)
	}
	m.Set(1, 0, float32(math.NaN()))
	if err := CheckFinite(m); err == nil || !strings.Contains(err.Error(), "row 1, column 0") {
		t.Errorf("got %v", err)
	}
}

func TestTopK(t *testing.T) { onEachKernel(t, testTopK[float32], testTopK[float64]) }

func testTopK[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	draws := []func() float64{
		rng.NormFloat64,
		func() float64 { return float64(rng.IntN(5) - 2) },
		func() float64 { return -1 - rng.Float64() },
		func() float64 { return math.Ldexp(rng.NormFloat64(), rng.IntN(270)-150) },
		func() float64 { return []float64{math.Inf(1), math.Inf(-1), math.NaN(), 7, 7, 0}[rng.IntN(6)] },
	}
	variants := []struct {
		keep func([]T, int)
		key  func(v T) T
	}{
		{TopK[T], func(v T) T { return v }},
		{TopKAbs[T], func(v T) T { return max(v, -v) }},
		{TopKPositive[T], func(v T) T { return max(v, 0) }},
	}
	for trial := range 900 {
		x, variant := make([]T, rng.IntN(150)), variants[trial%3]
		var order []int
		for i := range x {
			if x[i] = T(draws[trial%5]()); !math.IsNaN(float64(x[i])) {
				order = append(order, i)
			}
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(variant.key(x[j]), variant.key(x[i])) })
		k, want := rng.IntN(len(x)+2), make([]T, len(x))
		for _, i := range order[:min(k, len(order))] {
			if variant.key(x[i]) != 0 {
				want[i] = x[i]
			}
		}
		got := slices.Clone(x)
		if variant.keep(got, k); !slices.Equal(got, want) {
			t.Fatalf("variant %d, k = %d, of %v:\ngot  %v\nwant %v", trial%3, k, x, got, want)
		}
	}
}
