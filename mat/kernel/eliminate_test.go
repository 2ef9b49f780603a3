package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestEliminate(t *testing.T) { onEachSet(t, testEliminate[float32], testEliminate[float64]) }

func testEliminate[T Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 300 {
		y, c := integers[T](rng, n+3), integers[T](rng, n+3)
		e := Elimination[T]{Y: y, Start: integers[T](rng, n), C: c[:n], MRow: n + rng.IntN(3), Alpha: T(rng.IntN(5) - 2)}
		e.M, e.Rows = integers[T](rng, 4*e.MRow), []int32{3, 0, 2, 0}[:rng.IntN(5)]
		e.Weights = integers[T](rng, len(e.Rows))
		wantY, wantC, wantAt, wantTop := slices.Clone(y), slices.Clone(c), 0, T(0)
		for j := range n {
			wantY[j] = e.Start[j]
			for i, row := range e.Rows {
				wantY[j] += e.Weights[i] * e.M[int(row)*e.MRow+j]
			}
			wantC[j] += e.Alpha * wantY[j]
			if v := max(wantC[j], -wantC[j]); v > wantTop {
				wantAt, wantTop = j, v
			}
		}
		if at, top := e.Run(); at != wantAt || top != wantTop || !slices.Equal(y, wantY) || !slices.Equal(c, wantC) {
			t.Fatalf("length %d: got %v at %d, want %v at %d, or the vectors differ", n, top, at, wantTop, wantAt)
		}
	}
}
