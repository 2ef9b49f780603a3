// Command gonum times gonum's SVD on the rows of BenchmarkJacobi. Run it with ../gonum.sh.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/mat"
)

func main() {
	random := rand.New(rand.NewPCG(1, 0))
	for _, shape := range [][2]int{{1000, 1000}, {4000, 784}} {
		data := make([]float64, shape[0]*shape[1])
		for i := range data {
			data[i] = random.NormFloat64()
		}
		var svd mat.SVD
		start := time.Now()
		if !svd.Factorize(mat.NewDense(shape[0], shape[1], data), mat.SVDThin) {
			log.Fatal("the SVD did not converge")
		}
		fmt.Printf("Jacobi/float64/%dx%d gonum %10d ms\n", shape[0], shape[1], time.Since(start).Milliseconds())
	}
}
