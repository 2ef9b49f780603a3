package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestStream(t *testing.T) { onEachSet(t, testStream[float32], testStream[float64]) }

func testStream[T Float](t *testing.T) {
	rng, width := rand.New(rand.NewPCG(1, 2)), TileCols[T]()
	for depth := 1; depth <= 13; depth++ {
		cRow, aRow := width+rng.IntN(3), depth+rng.IntN(3)
		a, b, c := integers[T](rng, TileRows*aRow), integers[T](rng, depth*width), integers[T](rng, (TileRows+1)*cRow)
		want := slices.Clone(c)
		for i := range TileRows {
			for at, v := range b {
				want[i*cRow+at%width] += a[i*aRow+at/width] * v
			}
		}
		if Stream(c, cRow, a, aRow, b, nil, depth); !slices.Equal(c, want) {
			t.Fatalf("depth %d: got %v, want %v", depth, c, want)
		}
	}
}
