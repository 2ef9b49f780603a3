package data_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

func ExampleOpen() {
	train, test, err := data.Open("../testdata/mnist")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(train.Len(), test.Len(), train.Schema().Shape, train.Classes())
	// Output: 60000 10000 28x28x1 [0 1 2 3 4 5 6 7 8 9]
}

func ExampleNew() {
	x := mat.FromSlice(4, 2, []float32{0, 0, 0, 1, 1, 0, 1, 1})
	set, err := data.New(x, []string{"even", "odd", "odd", "even"})
	if err != nil {
		log.Fatal(err)
	}
	rest, held := set.Split(0.5, 1)
	fmt.Println(set.Classes(), rest.Len(), held.Len())
	// Output: [even odd] 2 2
}

func ExampleOptions_StreamFrom() {
	schema := data.Schema{Features: 2} // usually a model's
	input := strings.NewReader("a;b;label\n1,5;2;cat\n3;4,25;dog\n")
	for block, err := range (data.Options{Schema: &schema}).StreamFrom(context.Background(), "pets", input) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(block.X.Row(0), block.X.Row(1), block.Labels)
	}
	// Output: [1.5 2] [3 4.25] [cat dog]
}
