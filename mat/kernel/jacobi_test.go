package kernel

import (
	"slices"
	"testing"
)

func TestRotateDot(t *testing.T) {
	defer Use(Name())
	for _, name := range Names() {
		if err := Use(name); err != nil {
			t.Fatal(err)
		}
		t.Run(name+"/float32", checkRotateDot[float32])
		t.Run(name+"/float64", checkRotateDot[float64])
		t.Run(name+"/float32/bits", checkRotateDotBits[float32])
		t.Run(name+"/float64/bits", checkRotateDotBits[float64])
	}
}

// Small integers keep the arithmetic exact, and the last element is a guard.
func checkRotateDot[T Float](t *testing.T) {
	for n := range 150 {
		x, y, next := make([]T, n+1), make([]T, n+1), make([]T, n+1)
		for i := range x {
			x[i], y[i], next[i] = T(i%7+1), T(i%5-2), T(i%11-3)
		}
		wantX, wantY, want := slices.Clone(x), slices.Clone(y), T(0)
		for i := range n {
			wantX[i], wantY[i] = 2*x[i]+3*y[i], 2*y[i]-3*x[i]
			want += wantX[i] * next[i]
		}
		got := RotateDot(x[:n], y[:n], next[:n], 2, 3)
		if got != want || !slices.Equal(x, wantX) || !slices.Equal(y, wantY) {
			t.Fatalf("length %d: product %v, want %v; x = %v, y = %v", n, got, want, x, y)
		}
	}
}

// The Jacobi SVD uses either form, depending on the number of cores.
func checkRotateDotBits[T Float](t *testing.T) {
	for n := range 150 {
		x, y, next := make([]T, n), make([]T, n), make([]T, n)
		for i := range x {
			x[i], y[i], next[i] = 1/T(i+1), T(i)/7, T(i%11-5)/3
		}
		wantX, wantY := slices.Clone(x), slices.Clone(y)
		Rotate(wantX, wantY, 0.6, 0.8)
		if RotateDot(x, y, next, 0.6, 0.8) != Dot(wantX, next) || !slices.Equal(x, wantX) || !slices.Equal(y, wantY) {
			t.Fatalf("length %d: one pass differs from two", n)
		}
	}
}
