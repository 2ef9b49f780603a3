package mat_test

import (
	"fmt"

	"github.com/cstp/cstp/mat"
)

func ExampleMul() {
	x := mat.FromSlice(2, 3, []float32{1, 2, 3, 4, 5, 6})
	gram := mat.New[float32](2, 2)
	mat.Mul(gram, x, x.T())
	fmt.Println(gram.Row(0), gram.Row(1))
	// Output: [14 32] [32 77]
}

func ExampleTopK() {
	x := []float64{7, 7, 7}
	mat.TopK(x, 2)
	fmt.Println(x)
	// Output: [7 7 0]
}
