package net_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

func ExampleTrainAutoencoder() {
	// Each sample is (a, b, a+b, a−b), so two numbers hold all four.
	x := mat.FromSlice(4, 4, []float32{1, 1, 2, 0, 3, 1, 4, 2, 2, 5, 7, -3, 4, 6, 10, -2})
	set, err := data.New(x, []int{0, 0, 1, 1})
	if err != nil {
		log.Fatal(err)
	}
	a, err := net.TrainAutoencoder(context.Background(), set, net.AutoencoderConfig{Width: 2, Density: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	codes, err := a.Encode(mat.FromSlice(1, 4, []float32{5, 2, 7, 3}))
	if err != nil {
		log.Fatal(err)
	}
	rebuilt, err := a.Decode(codes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d values give back %.1f\n", codes.Cols(), rebuilt.Row(0))
	// Output: 2 values give back [5.0 2.0 7.0 3.0]
}
