package baseline_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/baseline"
)

func ExampleTrain() {
	x := mat.FromSlice(4, 2, []float32{0, 0, 0, 1, 1, 0, 1, 1})
	xor, err := data.New(x, []int{0, 1, 1, 0})
	if err != nil {
		log.Fatal(err)
	}
	model, err := baseline.Train(context.Background(), xor, net.Config{Recipe: baseline.DTP, Layers: []int{32, 16}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Classify(x))
	// Output: [0 1 1 0] <nil>
}
