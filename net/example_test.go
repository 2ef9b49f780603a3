package net_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/omp"
)

// Exclusive or, which no linear classifier can learn.
func ExampleTrain() {
	x := mat.FromSlice(4, 2, []float32{0, 0, 0, 1, 1, 0, 1, 1})
	set, err := data.New(x, []string{"same", "differ", "differ", "same"})
	if err != nil {
		log.Fatal(err)
	}
	model, err := net.Train(context.Background(), set, net.Config{Layers: []int{32, 16}})
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer // or model.Save(path) and net.Load(path)
	if _, err := model.WriteTo(&file); err != nil {
		log.Fatal(err)
	}
	if model, err = net.Read(&file); err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Classify(x))
	// Output: [same differ differ same] <nil>
}

// The worked example of docs/algorithm.md: forward through one layer, and back.
func ExampleLayer() {
	w := net.Full{Matrix: mat.FromSlice(2, 3, []float32{
		1, 0, 0.6,
		0, 1, 0.8})}
	d := net.Full{Matrix: mat.FromSlice(2, 2, []float32{
		0.8, 0.6,
		-0.6, 0.8})}
	layer, x := &net.Layer{W: w, D: d, K: 2}, mat.FromSlice(1, 3, []float32{0, 0, 5})

	h, err := layer.Forward(x) // eq. 1
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("h = %.1f\n", h.Row(0))

	y := mat.New[float32](1, 2)
	d.BackProject(y, h) // eq. 5
	fmt.Printf("Dᵀh = %.1f\n", y.Row(0))

	atoms, err := omp.NewDictionary(context.Background(), w.T().Clone())
	if err != nil {
		log.Fatal(err)
	}
	code, err := atoms.Encode(context.Background(), y, omp.Options{K: 1}) // eq. 4
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("recovered %.1f\n", code.Dense().Row(0))

	w.BackProject(x, y)
	fmt.Printf("a transpose gives %.1f\n", x.Row(0))
	// Output:
	// h = [4.8 1.4]
	// Dᵀh = [3.0 4.0]
	// recovered [0.0 0.0 5.0]
	// a transpose gives [3.0 4.0 5.0]
}
