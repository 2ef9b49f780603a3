package sparse

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

func plainProduct[T mat.Float](a, b *mat.Dense[T]) *mat.Dense[T] {
	c := mat.New[T](a.Rows(), b.Cols())
	for i := range a.Rows() {
		row := c.Row(i)
		for p, weight := range a.Row(i) {
			for j, v := range b.Row(p) {
				row[j] += weight * v
			}
		}
	}
	return c
}

func TestProducts(t *testing.T) {
	t.Run("float32", products[float32])
	t.Run("float64", products[float64])
}

func products[T mat.Float](t *testing.T) {
	rng := seeded(2)
	for _, s := range []struct {
		rows, cols int
		density    float64
	}{{0, 3, 1}, {3, 0, 1}, {5, 7, 0}, {1, 1, 1}, {33, 21, 0.05}, {20, 30, 1}, {7, 4500, 0.1}, {1100, 9, 0.1}} {
		for _, n := range []int{0, 1, 3, 5, 17, 65, 270} {
			if testing.Short() && n*(s.rows+s.cols) > 30000 {
				continue
			}
			w := integers[T](rng, s.rows, s.cols, s.density)
			x, y := integers[T](rng, n, s.cols, 1), integers[T](rng, n, s.rows, 1)
			c, xT := FromDense(w), x.T().Clone()
			check := func(name string, want *mat.Dense[T], product func(dst *mat.Dense[T])) {
				dst := integers[T](rng, want.Rows(), want.Cols(), 1)
				if product(dst); !same(dst, want) {
					t.Errorf("%s: wrong for %v and %d samples", name, s, n)
				}
			}
			wx := plainProduct(w, xT)
			check("Mul", wx, func(dst *mat.Dense[T]) { c.Mul(dst, xT) })
			check("Project", wx.T().Clone(), func(dst *mat.Dense[T]) { c.Project(dst, x) })
			check("BackProject", plainProduct(y, w), func(dst *mat.Dense[T]) { c.BackProject(dst, y) })
		}
	}
}

func TestDenseWins(t *testing.T) {
	thin, thick := draw(t, 200, 0.04), draw(t, 200, 0.8)
	if thin.denseWins(1000) || thick.denseWins(5) || !thick.denseWins(1000) {
		t.Error("only a dense matrix and a large batch should take the dense product")
	}
}

func TestSameBitsOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	run := func(cores int) *mat.Dense[float32] {
		runtime.GOMAXPROCS(cores)
		w := draw(t, 1100, 0.02)
		x, y := w.Dense().RowRange(0, 70), mat.New[float32](70, 1100)
		w.Project(y, x)
		w.BackProject(x, y)
		return x
	}
	if !same(run(1), run(5)) {
		t.Error("the results differ")
	}
}

func TestMisusePanics(t *testing.T) {
	c, square, wide := draw(t, 2, 1), mat.New[float32](2, 2), mat.New[float32](2, 3)
	for want, call := range map[string]func(){
		"2×2 and 2×3 into 2×2": func() { c.Mul(square, wide) },
		"2×3 and 2×2 into 2×2": func() { c.Project(square, wide) },
		"2×2 and 2×2 into 2×3": func() { c.BackProject(wide, square) },
		"overlaps":             func() { c.Project(square, square) },
		"2×2 under 0×3":        func() { Stack(3, c) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got panic %q, want one with %q", got, want)
				}
			}()
			call()
		}()
	}
}

func draw(t testing.TB, side int, density float64) *CSR[float32] {
	w, err := Gaussian[float32](seeded(3), side, side, density)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// BenchmarkProduct times a 4000×4000 matrix of density 0.04, and its dense twin.
func BenchmarkProduct(b *testing.B) {
	const side = 4000
	w := draw(b, side, 0.04)
	packed := mat.Pack(w.Dense().T())
	for _, n := range []int{1, 500, 2000} {
		x, y := integers[float32](seeded(4), n, side, 1).Clone(), mat.New[float32](n, side)
		xT, yT := x.T().Clone(), y.T().Clone()
		run := func(name string, product func()) {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.Loop() {
					product()
				}
			})
		}
		run("Dense", func() { mat.Mul(y, x, packed) })
		run("Project", func() { w.Project(y, x) })
		run("BackProject", func() { w.BackProject(y, x) })
		run("Mul", func() { w.Mul(yT, xT) })
	}
}

// BenchmarkCrossover should rise with the density until the dense product takes
// over, and then stay about level.
func BenchmarkCrossover(b *testing.B) {
	const side, n = 2000, 512
	x, y := integers[float32](seeded(4), n, side, 1), mat.New[float32](n, side)
	for _, density := range []float64{0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 1} {
		w := draw(b, side, density)
		b.Run(fmt.Sprint("Project/", density), func(b *testing.B) {
			for b.Loop() {
				w.Project(y, x)
			}
		})
	}
}
