package analysis_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/net/analysis"
)

func ExamplePuzzle_Pursue() {
	for _, m := range []int{6, 64} {
		p, err := analysis.Puzzle{Length: 128, Sparsity: 5, Measurements: m, Density: 1}.Pursue(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(m, "measurements:", p.Solved)
	}
	// Output:
	// 6 measurements: false
	// 64 measurements: true
}
