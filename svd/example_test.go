package svd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/svd"
)

func ExampleJacobi() {
	r, err := svd.Jacobi(context.Background(), mat.FromSlice(2, 2, []float64{3, 0, 4, 5}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", r.S) // √45 and √5
	// Output: [6.7082 2.2361]
}

// The orthogonal Procrustes problem: find the rotation that took x to y.
func ExamplePolar() {
	x := mat.FromSlice(3, 2, []float64{1, 0, 0, 2, 3, 1})
	y := mat.Product(x, mat.FromSlice(2, 2, []float64{0.6, 0.8, -0.8, 0.6}))
	q, err := svd.Polar(context.Background(), mat.Product(x.T(), y))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %.2f\n", q.Row(0), q.Row(1))
	// Output: [0.60 0.80] [-0.80 0.60]
}
