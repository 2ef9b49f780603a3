package main

import (
	"fmt"
	"time"

	"github.com/cstp/cstp/cmd/cstp/internal/sample"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

var demoCommand = &command{
	name: "demo", summary: "train on a built-in sample of MNIST, in a few seconds",
	details:  "It reads no file, and writes none without -o. " + sample.Credit,
	examples: []string{"cstp demo", "cstp demo -o demo.safetensors"},
	run:      demo,
}

// trainDemo returns the demo's model, and its training and test samples.
func trainDemo(c *call) (model *net.Model, train, test *data.Set, err error) {
	if train, test, err = sample.MNIST(); err != nil {
		return nil, nil, nil, err
	}
	c.progress.note("training on %d built-in samples: %s", train.Len(), describeSchema(train.Schema()))
	model, err = net.Train(c.ctx, train, net.Config{Layers: []int{400, 200}, Passes: 8, Progress: c.progress.training()})
	return model, train, test, err
}

func demo(c *call) error {
	start := time.Now()
	path := c.flags.String("o", "", "model `file` to write")
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	if *path != "" {
		if _, err := newTarget(*path); err != nil {
			return err
		}
	}
	model, _, test, err := trainDemo(c)
	if err != nil {
		return err
	}
	e, err := model.Evaluate(c.ctx, test)
	if err != nil {
		return err
	}
	c.table([]string{describeError("test", e), fmt.Sprintf("time\t%.1f s", time.Since(start).Seconds())})
	if *path == "" {
		return nil
	}
	return model.Save(*path)
}
