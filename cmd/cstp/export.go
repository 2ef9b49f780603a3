package main

import (
	"path/filepath"
	"strings"

	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/onnx"
)

var exportCommand = &command{
	name: "export", args: "MODEL -o FILE.onnx", summary: "write a model as ONNX, for other runtimes",
	details: `The input "features" has a float32 row for each sample, in the data's own units.
The outputs are "probabilities" and "class".`,
	examples: []string{"cstp export mnist.safetensors -o mnist.onnx"},
	run:      export,
}

func export(c *call) error {
	path := c.flags.String("o", "", "`file` to write")
	args, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	if !strings.EqualFold(filepath.Ext(*path), ".onnx") { // so a slip cannot overwrite a model or data
		return usagef("-o must name a file that ends in .onnx")
	}
	model, err := net.Load(args[0])
	if err != nil {
		return err
	}
	return onnx.Save(*path, model)
}
