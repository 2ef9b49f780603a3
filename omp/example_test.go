package omp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/omp"
)

// Raising K shows OMP choose one atom after another, and refit the earlier ones.
func Example() {
	ctx := context.Background()
	d, err := omp.NewDictionary(ctx, mat.FromSlice(2, 2, []float64{
		1, 0,
		0.6, 0.8,
	}))
	if err != nil {
		log.Fatal(err)
	}
	signal := mat.FromSlice(1, 2, []float64{0, 1})
	for k := 1; k <= 2; k++ {
		codes, err := d.Encode(ctx, signal, omp.Options{K: k})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%.2f\n", codes.Dense().Row(0))
	}
	// Output:
	// [0.00 0.80]
	// [-0.75 1.25]
}

// When a signal has moved a little, its old code is a good start.
func ExampleDictionary_EncodeFrom() {
	ctx := context.Background()
	d, err := omp.NewDictionary(ctx, mat.FromSlice(3, 2, []float64{
		1, 0,
		0, 1,
		1, 1,
	}))
	if err != nil {
		log.Fatal(err)
	}
	signal := mat.FromSlice(1, 2, []float64{2.1, 2.1})
	old := mat.FromSlice(1, 3, []float64{0, 0, 2})
	codes, err := d.EncodeFrom(ctx, signal, old, omp.Options{K: 1, Method: omp.HTP, Steps: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", codes.Dense().Row(0))
	// Output: [0.00 0.00 2.10]
}
