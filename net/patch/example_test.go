package patch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net/patch"
)

func Example() {
	ctx := context.Background()
	digits, _, err := data.Open("../../testdata/mnist")
	if err != nil {
		log.Fatal(err)
	}
	layer, err := patch.Learn(ctx, digits, patch.Config{Atoms: 16, Size: 5, Grid: 2}, nil)
	if err != nil {
		log.Fatal(err)
	}
	features := mat.New[float32](10, layer.Features())
	if err := layer.Forward(ctx, features, digits.Matrix(0, 10)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(features.Dims())
	// Output: 10 128
}
