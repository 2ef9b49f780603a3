package omp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

var methods = []Method{Exact, IHT, HTP}

func TestPlanted(t *testing.T) { bothTypes(t, recoversPlanted[float32], recoversPlanted[float64]) }

func recoversPlanted[T mat.Float](t *testing.T) {
	const k = 6
	for _, s := range [][2]int{{160, 100}, {90, 90}, {40, 100}} {
		rng := seeded(5)
		atoms, want := gaussian[T](rng, s[0], s[1]), planted[T](rng, 50, s[0], k)
		d, signals := dictionary(t, atoms), mat.Product(want, atoms)
		for _, o := range []Options{{K: k}, {K: 3 * k}, {K: k, Method: IHT, Steps: 70}, {K: k, Method: HTP, Steps: 12}} {
			got := encode(t, d, signals, o)
			if off := distance(got.Dense(), want); !(off < 1e4*float64(mat.Epsilon[T]())) || got.NNZ() != 50*k {
				t.Errorf("%v, %+v: %d weights, off by %g", s, o, got.NNZ(), off)
			}
		}
	}
}

// With orthonormal rows in W, W⁺ is Wᵀ, damped. The frame here is two bases.
func TestIHTFollowsItsFormula(t *testing.T) {
	const length, k = 16, 5
	atoms := mat.New[float64](2*length, length)
	for i := range length {
		atoms.Set(i, i, 1)
		for j := range length {
			atoms.Set(length+i, j, math.Cos(math.Pi*(float64(i)+0.5)*(float64(j)+0.5)/length)*math.Sqrt(2.0/length))
		}
	}
	rng := seeded(6)
	signals, start := gaussian[float64](rng, 60, length), gaussian[float64](rng, 60, 2*length)
	z := start.Clone()
	for range defaultSteps {
		residual := signals.Clone()
		mat.MulAdd(residual, -1, z, atoms)
		mat.MulAdd(z, 1/(2*(1+damping)), residual, atoms.T())
		z.EachRow(func(_ int, code []float64) { mat.TopKAbs(code, k) })
	}
	got, err := dictionary(t, atoms).EncodeFrom(t.Context(), signals, start, Options{K: k, Method: IHT})
	if err != nil {
		t.Fatal(err)
	}
	if off := distance(got.Dense(), z); !(off < 1e-12) {
		t.Errorf("off by %g", off)
	}
}

func TestWarmStartResumes(t *testing.T) {
	atoms, signals := hardProblem(70, 40, 55)
	d := dictionary(t, atoms)
	for _, method := range []Method{IHT, HTP} {
		first := encode(t, d, signals, Options{K: 12, Method: method, Steps: 2})
		got, err := d.EncodeFrom(t.Context(), signals, first.Dense(), Options{K: 12, Method: method, Steps: 1})
		if err != nil {
			t.Fatal(err)
		}
		want := encode(t, d, signals, Options{K: 12, Method: method, Steps: 3})
		if off := distance(got.Dense(), want.Dense()); !(off < 1e-9) {
			t.Errorf("method %d: two steps and one more differ from three by %g", method, off)
		}
	}
}

func TestDegenerateAtoms(t *testing.T) {
	rng := seeded(7)
	for _, s := range [][2]int{{600, 200}, {200, 600}} {
		atoms := mat.Product(gaussian[float32](rng, s[0], 3), gaussian[float32](rng, 3, s[1]))
		clear(atoms.Row(0))
		signals := mat.Product(gaussian[float32](rng, 4, s[0]), atoms)
		clear(signals.Row(0))
		d := dictionary(t, atoms)
		for _, method := range methods {
			codes := encode(t, d, signals, Options{K: 100, Method: method})
			for i, residual := range residuals(atoms, signals, codes) {
				if support, _ := codes.Row(i); slices.Contains(support, 0) || !(residual <= 0.2*float64(mat.Norm(signals.Row(i)))) {
					t.Errorf("%v, method %d, signal %d: residual %g on atoms %v", s, method, i, residual, support)
				}
			}
		}
	}
}

func TestScaleChangesNothing(t *testing.T) {
	atoms, signals := hardProblem(50, 20, 5)
	scaled := func(m *mat.Dense[float64], power int) *mat.Dense[float32] {
		m = m.Clone()
		m.EachRow(func(_ int, row []float64) { mat.Scale(row, math.Ldexp(1, power)) })
		return as[float32](m)
	}
	for _, method := range methods {
		o := Options{K: 9, Method: method}
		want := as[float64](encode(t, dictionary(t, scaled(atoms, 0)), scaled(signals, 0), o).Dense())
		for _, p := range [][2]int{{0, 100}, {0, -100}, {120, 120}, {-105, -105}, {80, 0}} {
			got := encode(t, dictionary(t, scaled(atoms, p[0])), scaled(signals, p[1]), o)
			if distance(got.Dense(), scaled(want, p[1]-p[0])) != 0 {
				t.Errorf("method %d: scaling atoms and signals by 2^%v changed the code", method, p)
			}
		}
	}
}

func TestSameBitsOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	atoms, signals := hardProblem(600, 70, 50)
	for _, method := range methods {
		o := Options{K: 64, Method: method}
		runtime.GOMAXPROCS(1)
		want := encode(t, dictionary(t, atoms), signals, o)
		runtime.GOMAXPROCS(5)
		d := dictionary(t, atoms)
		var callers sync.WaitGroup
		for range 2 {
			callers.Add(1)
			go func() {
				defer callers.Done()
				if got, err := d.Encode(t.Context(), signals, o); err != nil || !reflect.DeepEqual(got, want) {
					t.Errorf("method %d: the codes differ, or %v", method, err)
				}
			}()
		}
		callers.Wait()
	}
}

// A countdown is a context that ends after being asked a few times.
type countdown struct {
	context.Context
	left atomic.Int32
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancelWithinASignal(t *testing.T) {
	atoms, signal := hardProblem(200, 100, 1)
	if _, err := NewDictionary(&countdown{Context: t.Context()}, atoms); !errors.Is(err, context.Canceled) {
		t.Errorf("NewDictionary: %v", err)
	}
	for _, method := range methods {
		d, o := dictionary(t, atoms), Options{K: 90, Method: method}
		want := encode(t, dictionary(t, atoms), signal, o)
		for left := range int32(5) { // the first round stops the inversion, later ones the steps
			ctx := &countdown{Context: t.Context()}
			ctx.left.Store(left)
			if _, err := d.Encode(ctx, signal, o); !errors.Is(err, context.Canceled) {
				t.Errorf("method %d, cancelled at check %d: %v", method, left, err)
			}
			if !reflect.DeepEqual(encode(t, d, signal, o), want) {
				t.Errorf("method %d: cancelling spoilt the dictionary", method)
			}
		}
	}
}

// Choosing every atom leaves the pool short of candidates and of columns.
func TestFullSupport(t *testing.T) {
	const n = 301
	rng := seeded(9)
	atoms, want := gaussian[float64](rng, n, n+20), planted[float64](rng, 3, n, n)
	got := encode(t, dictionary(t, atoms), mat.Product(want, atoms), Options{Tolerance: 1e-9})
	if off := distance(got.Dense(), want); !(off < 1e-10) {
		t.Errorf("off by %g", off)
	}
}

func TestErrors(t *testing.T) {
	nan, one := float32(math.NaN()), fromRows([]float32{1, 1})
	expect := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	for want, atoms := range map[string]*mat.Dense[float32]{
		"0 atoms":         mat.New[float32](0, 3),
		"32769 atoms":     mat.New[float32](MaxAtoms+1, 1),
		"row 0, column 1": fromRows([]float32{1, nan}),
	} {
		_, err := NewDictionary(t.Context(), atoms)
		expect(want, err)
	}
	d := dictionary(t, fromRows([]float32{1e-30, 0}, []float32{0, 1}))
	for _, c := range []struct {
		want           string
		signals, start *mat.Dense[float32]
		o              Options
	}{
		{"set K or Tolerance", one, nil, Options{}},
		{"zero or more", one, nil, Options{K: -1}},
		{"zero or more", one, nil, Options{Tolerance: math.NaN()}},
		{"unknown method", one, nil, Options{K: 1, Method: 9}},
		{"only IHT and HTP", one, one, Options{K: 1}},
		{"no Tolerance", one, nil, Options{K: 1, Tolerance: 1, Method: HTP}},
		{"signals: row 0, column 0", fromRows([]float32{nan, 0}), nil, Options{K: 1}},
		{"start: row 0, column 0", one, fromRows([]float32{nan, 0}), Options{K: 1, Method: IHT}},
		{"start is too large", fromRows([]float32{0, 1e-30}), fromRows([]float32{0, 1e30}), Options{K: 1, Method: IHT}},
		{"atom 0 overflows", fromRows([]float32{1e30, 0}), nil, Options{K: 1}},
	} {
		_, err := d.EncodeFrom(t.Context(), c.signals, c.start, c.o)
		expect(c.want, err)
	}
	defer func() { expect("1×3 signals for 2×2 atoms", fmt.Errorf("%v", recover())) }()
	encode(t, d, mat.New[float32](1, 3), Options{K: 1})
}

func TestNoSignals(t *testing.T) {
	got := encode(t, dictionary(t, mat.Identity[float32](3)), mat.New[float32](0, 3), Options{K: 1})
	if !reflect.DeepEqual(got, sparse.FromDense(mat.New[float32](0, 3))) {
		t.Errorf("got %v", got)
	}
}
