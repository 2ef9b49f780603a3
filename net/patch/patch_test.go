package patch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

var background = context.Background()

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func shape(height, width, channels int) data.Shape {
	return data.Shape{Height: height, Width: width, Channels: channels}
}

func noise(rows, cols int) *mat.Dense[float32] {
	m, rng := mat.New[float32](rows, cols), rand.New(rand.NewPCG(uint64(rows), uint64(cols)))
	for i := range m.Values() {
		m.Values()[i] = float32(rng.NormFloat64())
	}
	return m
}

func imageSet(x *mat.Dense[float32], s data.Shape) *data.Set {
	return must(must(data.New(x, make([]int, x.Rows()))).WithShape(s))
}

func randomLayer(s Settings, atoms int) *Layer {
	l := &Layer{s, noise(atoms, s.patchLen())}
	mat.Scale(l.Filters.Values(), 1/sqrt(float32(s.patchLen())))
	return l
}

func features(l *Layer, images *mat.Dense[float32]) []float32 {
	dst := noise(images.Rows(), l.Features())
	must(0, l.Forward(background, dst, images))
	return dst.Values()
}

func near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	for i, v := range want {
		if !(math.Abs(float64(got[i]-v)) <= tolerance) {
			t.Fatalf("value %d is %v, want %v", i, got[i], v)
		}
	}
}

// plainFeatures is the package comment, written out for one side of the mirror.
func plainFeatures(l *Layer, image []float32, mirror bool) []float32 {
	pixel := func(y, x, k int) (v float64) {
		if mirror {
			x = l.Shape.Width/l.Shrink - 1 - x
		}
		for i := range l.Shrink * l.Shrink {
			v += float64(image[((y*l.Shrink+i/l.Shrink)*l.Shape.Width+x*l.Shrink+i%l.Shrink)*l.Shape.Channels+k])
		}
		return (v/float64(l.Shrink*l.Shrink) - float64(l.Offset)) * float64(l.Gain)
	}
	down, across := l.Pooling()
	atoms, n := l.Filters.Dims()
	pooled := make([]float32, l.Features())
	for at := range down.Cols() * across.Cols() {
		y, x, p := at/across.Cols(), at%across.Cols(), make([]float64, n)
		var mean, square float64
		for i := range p {
			place := i / l.Shape.Channels
			p[i] = pixel(y+place/l.Patch.Width, x+place%l.Patch.Width, i%l.Shape.Channels)
			mean, square = mean+p[i]/float64(n), square+p[i]*p[i]/float64(n)
		}
		for atom := range atoms {
			var z float64
			for i, f := range l.Filters.Row(atom) {
				z += float64(f) * (p[i] - mean) / math.Sqrt(square-mean*mean+float64(l.Contrast))
			}
			for cell := range l.Grid.Height * l.Grid.Width {
				weight := down.At(cell/l.Grid.Width, y) * across.At(cell%l.Grid.Width, x)
				pooled[2*cell*atoms+atom] += weight * max(float32(z)-l.Threshold, 0)
				pooled[(2*cell+1)*atoms+atom] += weight * max(float32(-z)-l.Threshold, 0)
			}
		}
	}
	for i, v := range pooled {
		pooled[i] = sqrt(v)
	}
	return pooled
}

func TestForwardMatchesThePlainVersion(t *testing.T) {
	for _, c := range []struct {
		Settings
		atoms int
	}{
		{Settings{Shape: shape(22, 9, 1), Shrink: 1, Patch: Extent{3, 3}, Grid: Extent{3, 3}}, 5},
		{Settings{Shape: shape(8, 13, 3), Shrink: 1, Patch: Extent{2, 4}, Grid: Extent{2, 4}, Mirror: true}, tileAtoms + 9},
		{Settings{Shape: shape(17, 14, 2), Shrink: 3, Patch: Extent{2, 2}, Grid: Extent{4, 1}, Mirror: true}, 16},
		{Settings{Shape: shape(1, 30, 1), Shrink: 1, Patch: Extent{1, 5}, Grid: Extent{1, 3}}, 1},
	} {
		c.Offset, c.Gain, c.Contrast, c.Threshold = 0.3, 2, 0.1, 0.5
		l, images := randomLayer(c.Settings, c.atoms), noise(3, c.Shape.Size())
		must(0, l.Validate())
		var want []float32
		for i := range images.Rows() {
			f := plainFeatures(l, images.Row(i), false)
			if l.Mirror {
				mat.Axpy(f, 1, plainFeatures(l, images.Row(i), true))
			}
			want = append(want, f...)
		}
		near(t, features(l, images), want, 2e-4)
	}
}

func TestWindowsAreSymmetricMeans(t *testing.T) {
	for positions := 1; positions < 30; positions++ {
		for cells := 1; cells <= positions; cells++ {
			w := triangles(cells, positions).Values()
			backward := slices.Clone(w)
			slices.Reverse(backward)
			near(t, backward, w, 1e-6)
			for window := range slices.Chunk(w, positions) {
				near(t, []float32{mat.Dot(window, slices.Repeat([]float32{1}, positions))}, []float32{1}, 1e-5)
			}
		}
	}
}

func TestWhiteningUndoesTheCovariance(t *testing.T) {
	x := mat.Product(noise(500, 6), noise(6, 6))
	w, c := must(whitening(background, x)), covariance(x)
	mat.Axpy(c.Values(), whiteFloor, mat.Identity[float32](6).Values())
	near(t, mat.Product(mat.Product(w, c), w).Values(), mat.Identity[float32](6).Values(), 1e-4)
}

func TestDictionaryFindsPlantedAtoms(t *testing.T) {
	const planted = 3
	x, strengths := noise(3000, 12), noise(1, 3000).Row(0)
	x.EachRow(func(i int, row []float32) {
		mat.Scale(row, 0.3) // any one row is a poor atom
		row[i%planted] += float32(math.Copysign(1, float64(strengths[i])))
	})
	d := must(dictionary(background, x, planted, rand.New(rand.NewPCG(1, 1)), nil)).T().Clone()
	for axis := range planted {
		if match := mat.MaxAbs(d.Row(axis)); match < 0.98 {
			t.Errorf("the nearest atom to axis %d has a cosine of %.3f", axis, match)
		}
	}
}

func TestLearnSuitsAnyShape(t *testing.T) {
	for _, s := range []data.Shape{shape(1, 2, 1), shape(1, 1, 3), shape(8, 8, 1), shape(1, 90, 1), shape(40, 3, 2), shape(5, 5, 130), shape(120, 90, 3)} {
		images := noise(2, s.Size())
		l, err := Learn(background, imageSet(images, s), Config{Atoms: 4}, nil)
		if err != nil {
			t.Fatalf("%v: %v", s, err)
		}
		if f := features(l, images); !(mat.Norm(f) > 0) {
			t.Errorf("%v: the features are %v", s, f)
		}
	}
}

func TestFeaturesIgnoreThePixelsUnit(t *testing.T) {
	run := func(scale, offset float32) []float32 {
		images := noise(20, 64)
		for i, v := range images.Values() {
			images.Values()[i] = (float32(math.Round(float64(8*v))) + offset) * scale
		}
		return features(must(Learn(background, imageSet(images, shape(8, 8, 1)), Config{Atoms: 4}, nil)), images)
	}
	want := run(1, 0)
	near(t, run(0x1p-90, 0), want, 0)
	near(t, run(0x1p90, 0), want, 0)
	near(t, run(1, 10000), want, 0.02)
}

func TestAnyNumberOfCoresGivesTheSameBits(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	images := noise(9, 300)
	run := func(cores int) (*Layer, []float32) {
		runtime.GOMAXPROCS(cores)
		l := must(Learn(background, imageSet(images, shape(10, 10, 3)), Config{Atoms: 20, Mirror: true}, nil))
		return l, features(l, images)
	}
	l1, f1 := run(1)
	if l3, f3 := run(3); !reflect.DeepEqual(l1, l3) || !slices.Equal(f1, f3) {
		t.Error("one core and three differ")
	}
}

func TestLearnRefuses(t *testing.T) {
	set := imageSet(noise(3, 64), shape(8, 8, 1))
	cancelled, cancel := context.WithCancel(background)
	cancel()
	if _, err := Learn(cancelled, set, Config{}, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
	for want, c := range map[string]struct {
		set    *data.Set
		config Config
	}{
		"no image shape":   {must(data.New(noise(1, 4), []int{0})), Config{}},
		"no images":        {set.Subset(nil), Config{}},
		"flat":             {imageSet(mat.New[float32](3, 64), shape(8, 8, 1)), Config{}},
		"patches of 9x9":   {set, Config{Size: 9}},
		"patches of -1x-1": {set, Config{Size: -1}},
		"not 1":            {set, Config{Size: 1}},
		"grid of 7x7":      {set, Config{Grid: 7}},
		"-1 atoms":         {set, Config{Atoms: -1}},
		"over the limit":   {set, Config{Atoms: 40000}},
	} {
		if _, err := Learn(background, c.set, c.config, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestValidateRefusesDamage(t *testing.T) {
	for i, damage := range []func(*Layer){
		func(l *Layer) { l.Filters = nil },
		func(l *Layer) { l.Filters = noise(2, 5) },
		func(l *Layer) { l.Filters.Set(0, 0, float32(math.NaN())) },
		func(l *Layer) { l.Shape.Channels = -1 },
		func(l *Layer) { l.Shrink = 0 },
		func(l *Layer) { l.Shrink = 9 },
		func(l *Layer) { l.Patch.Width = math.MaxInt },
		func(l *Layer) { l.Grid.Height = 0 },
		func(l *Layer) { l.Contrast = 0 },
		func(l *Layer) { l.Gain = float32(math.Inf(1)) },
	} {
		l := randomLayer(Config{}.settings(shape(8, 8, 1)), 2)
		must(0, l.Validate())
		if damage(l); l.Validate() == nil {
			t.Errorf("damage %d passed", i)
		}
	}
}

// BenchmarkForward counts only the product's operations, so its rate may be
// compared with that of the plain product beside it.
func BenchmarkForward(b *testing.B) {
	rate := func(name string, multiplications int, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(2e-9*float64(multiplications)*float64(b.N)/b.Elapsed().Seconds(), "GFLOP/s")
		})
	}
	x, y := noise(1000, 1000), noise(1000, 1000)
	rate("mat.Mul", 1e9, func() { mat.Mul(y, x, x) })
	for _, c := range []struct {
		shape data.Shape
		atoms int
	}{{shape(28, 28, 1), 512}, {shape(32, 32, 3), 1024}} {
		l := randomLayer(Config{}.settings(c.shape), c.atoms)
		images, dst := noise(100, c.shape.Size()), mat.New[float32](100, l.Features())
		rate(fmt.Sprint(c.shape, "/", c.atoms), 100*l.positions().Height*l.positions().Width*l.patchLen()*c.atoms,
			func() { must(0, l.Forward(background, dst, images)) })
	}
}
