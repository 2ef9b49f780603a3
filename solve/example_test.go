package solve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
)

func ExampleCholesky() {
	a := mat.FromSlice(2, 2, []float64{4, 2, 2, 10})
	f, err := solve.Cholesky(context.Background(), a)
	if err != nil {
		log.Fatal(err)
	}
	x := mat.FromSlice(2, 1, []float64{8, 22})
	f.SolveTo(x, x)
	fmt.Printf("L = %.0f %.0f, x = %.0f %.0f\n", f.L().Row(0), f.L().Row(1), x.At(0, 0), x.At(1, 0))

	a.Set(1, 1, 0)
	_, err = solve.Cholesky(context.Background(), a)
	fmt.Println(err)
	// Output:
	// L = [2 0] [1 3], x = 1 2
	// solve: matrix is not positive definite to working precision: pivot 1 is -1
}

func ExampleRidgeIntercept() {
	x := mat.FromSlice(3, 1, []float32{1, 2, 3})
	y := mat.FromSlice(3, 1, []float32{12, 14, 16})
	w, b, err := solve.RidgeIntercept(context.Background(), x, y, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("y = %.1f·x + %.1f\n", w.At(0, 0), b[0])
	// Output: y = 2.0·x + 10.0
}

func ExampleMoments() {
	moments := solve.NewMoments[float64](1, 1)
	moments.Add(mat.FromSlice(2, 1, []float64{1, 2}), mat.FromSlice(2, 1, []float64{3, 6}))
	moments.Add(mat.FromSlice(1, 1, []float64{2}), mat.FromSlice(1, 1, []float64{6}))
	for _, lambda := range []float64{0, moments.MeanDiagonal()} {
		w, err := moments.Ridge(context.Background(), lambda)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("λ = %g: w = %.1f\n", lambda, w.At(0, 0))
	}
	// Output:
	// λ = 0: w = 3.0
	// λ = 9: w = 1.5
}
