package net_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

func ExampleModel_Inverter() {
	ctx := context.Background()
	set, err := data.New(mat.FromSlice(4, 2, []float32{1, 10, 2, 40, 8, 20, 9, 30}), []string{"a", "a", "b", "b"})
	if err != nil {
		log.Fatal(err)
	}
	model, err := net.Train(ctx, set, net.Config{Layers: []int{32}, Passes: 20})
	if err != nil {
		log.Fatal(err)
	}
	inverter, err := model.Inverter(ctx, 1, set)
	if err != nil {
		log.Fatal(err)
	}
	h, err := model.Activations(mat.FromSlice(1, 2, []float32{7, 15}))
	if err != nil {
		log.Fatal(err)
	}
	x, err := inverter.Invert(ctx, h[1])
	fmt.Printf("%.0f %v\n", x.Row(0), err)
	// Output: [7 15] <nil>
}
