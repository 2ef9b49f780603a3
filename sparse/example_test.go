package sparse_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

func ExampleCSR_Project() {
	//	1 0 2
	//	0 3 0
	w, err := sparse.New(2, 3, []int{0, 2, 3}, []int32{0, 2, 1}, []float32{1, 2, 3})
	if err != nil {
		log.Fatal(err)
	}
	y := mat.New[float32](1, 2)
	w.Project(y, mat.FromSlice(1, 3, []float32{1, 10, 100}))
	fmt.Println(y.Row(0))
	// Output: [201 30]
}

func ExampleRegular() {
	w, err := sparse.Regular[float32](rand.New(rand.NewPCG(1, 2)), 500, 784, 0.04)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.NNZ()/784, "entries in each column")
	// Output: 20 entries in each column
}

func ExampleProblem_Bounds() {
	b, err := sparse.Problem{N: 784, K: 20, Min: 1, Density: 0.04}.Bounds()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("dense: more than %.1f measurements; sparse: more than %.1f\n", b.Dense, b.Sparse)
	// Output: dense: more than 59.4 measurements; sparse: more than 67.8
}
