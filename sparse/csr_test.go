package sparse

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// integers returns a view, with a wider stride, of small integers. Sums of their
// products are exact in any order.
func integers[T mat.Float](rng *rand.Rand, rows, cols int, density float64) *mat.Dense[T] {
	data := make([]T, rows*(cols+2))
	for i := range data {
		if rng.Float64() < density {
			data[i] = T(rng.IntN(15) - 7)
		}
	}
	return mat.FromSlice(rows, cols+2, data).Slice(0, rows, 1, cols+1)
}

func same[T mat.Float](a, b *mat.Dense[T]) bool { return reflect.DeepEqual(a.Clone(), b.Clone()) }

// valid fails the test unless New accepts c's arrays.
func valid[T mat.Float](t *testing.T, c *CSR[T]) *CSR[T] {
	t.Helper()
	starts, indices, values := c.Raw()
	rows, cols := c.Dims()
	if _, err := New(rows, cols, starts, indices, values); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMalformed(t *testing.T) {
	two := []float64{1, 2}
	for _, c := range []struct {
		want       string
		rows, cols int
		starts     []int
		indices    []int32
		values     []float64
	}{
		{"shape -1×3", -1, 3, nil, nil, nil},
		{"shape 0×-3", 0, -3, []int{0}, nil, nil},
		{"0 row starts for 0 rows", 0, 3, nil, nil, nil},
		{"1 column indices for 2 values", 1, 3, []int{0, 2}, []int32{0}, two},
		{"from 1 to 2", 1, 3, []int{1, 2}, []int32{0, 1}, two},
		{"from 0 to 1", 1, 3, []int{0, 1}, []int32{0, 1}, two},
		{"row 0: runs from entry 0 to 5", 2, 3, []int{0, 5, 2}, []int32{0, 1}, two},
		{"row 1: runs from entry 2 to 1", 3, 3, []int{0, 2, 1, 2}, []int32{0, 1}, two},
		{"column 3 is outside", 1, 3, []int{0, 2}, []int32{0, 3}, two},
		{"column -1 is outside", 1, 3, []int{0, 2}, []int32{-1, 0}, two},
		{"column 1 follows column 1", 1, 3, []int{0, 2}, []int32{1, 1}, two},
		{"column 0 follows column 1", 1, 3, []int{0, 2}, []int32{1, 0}, two},
		{"column 2 holds NaN", 1, 3, []int{0, 1}, []int32{2}, []float64{math.NaN()}},
		{"column 2 holds -Inf", 1, 3, []int{0, 1}, []int32{2}, []float64{math.Inf(-1)}},
	} {
		if _, err := New(c.rows, c.cols, c.starts, c.indices, c.values); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}
}

// FuzzNew checks that whatever New accepts can be used.
func FuzzNew(f *testing.F) {
	f.Add(int8(3), []byte{0, 2, 2, 3}, []byte{0, 2, 1})
	f.Add(int8(3), []byte{0, 9, 1}, []byte{255})
	f.Fuzz(func(t *testing.T, cols int8, rawStarts, rawIndices []byte) {
		var starts []int
		for _, b := range rawStarts {
			starts = append(starts, int(int8(b)))
		}
		indices, values := make([]int32, len(rawIndices)), make([]float32, len(rawIndices))
		for e, b := range rawIndices {
			indices[e], values[e] = int32(int8(b)), float32(e+1)
		}
		c, err := New(len(starts)-1, int(cols), starts, indices, values)
		if err == nil && !reflect.DeepEqual(FromDense(c.Transpose().Dense().T().Clone()), c) {
			t.Errorf("%v does not survive a round trip", c)
		}
	})
}

func TestConversions(t *testing.T) {
	rng := seeded(1)
	for range 200 {
		rows, cols := rng.IntN(9), rng.IntN(9)
		m := integers[float32](rng, rows, cols, rng.Float64())
		c, cut := valid(t, FromDense(m)), rng.IntN(rows+1)
		stacked := valid(t, Stack(cols, FromDense(m.RowRange(0, cut)), FromDense(m.RowRange(cut, rows))))
		if !same(c.Dense(), m) || !same(valid(t, c.Transpose()).Dense(), m.T().Clone()) || !same(stacked.Dense(), m) {
			t.Fatalf("%v was changed", m)
		}
	}
}

func TestRowIsWritable(t *testing.T) {
	c := FromDense(mat.Identity[float32](2))
	clone := c.Clone()
	_, values := c.Row(1)
	values[0] = 5
	if got, kept := c.Dense().At(1, 1), clone.Dense().At(1, 1); got != 5 || kept != 1 {
		t.Errorf("got %v and in the clone %v, want 5 and 1", got, kept)
	}
}
