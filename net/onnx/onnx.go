// Package onnx exports a model for other runtimes, as ONNX of IR version 7 and
// operator set 13.
//
// The graph has one input, "features": float32, a row for each sample, in the
// data's own units, as [net.Model.Predict] takes them. It has two outputs:
// "probabilities", and "class", the index of the largest. The metadata entry
// "classes" names the classes, and "schema" says how files became features.
package onnx

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/internal/safetensors"
)

const irVersion, operatorSet = 7, 13

// Save writes the model to a file. If it fails, an earlier file at path is still whole.
func Save(path string, m *net.Model) error {
	return safetensors.WriteFile(path, func(w io.Writer) error { return Write(w, m) })
}

// Write writes the model. Each layer's D·W becomes one dense matrix, since few
// runtimes multiply sparse ones.
func Write(w io.Writer, m *net.Model) error {
	bytes := int64(0)
	for _, l := range append([]*net.Layer{m.Classifier}, m.Layers...) {
		outputs, inputs := l.Dims()
		bytes += 4 * int64(outputs) * int64(inputs)
	}
	if bytes > math.MaxInt32-(64<<20) {
		return fmt.Errorf("the weights take %.1f GB as dense matrices, and an ONNX file holds 2 GB", float64(bytes)/1e9)
	}
	classes, err := json.Marshal(m.Schema.Classes)
	schema, schemaErr := json.Marshal(m.Schema)
	if err := errors.Join(err, schemaErr); err != nil {
		return err
	}
	file := message{}.int(1, irVersion).text(2, "cstp").bytes(7, network(m)).bytes(8, message{}.int(2, operatorSet)).
		bytes(14, message{}.text(1, "classes").bytes(2, classes)).
		bytes(14, message{}.text(1, "schema").bytes(2, schema))
	_, err = w.Write(file)
	return err
}

func network(m *net.Model) message {
	g, h := &graph{message: message{}.text(2, "cstp")}, "features"
	g.port(11, h, float, m.Schema.Features)
	if m.Patch != nil {
		h = g.patches(h, m.Patch)
	}
	h = g.apply("Mul", g.apply("Sub", h, g.floats(m.Scaling.Mean...)), g.floats(m.Scaling.Scale...))
	for _, l := range m.Layers {
		h = g.layer(h, l)
	}
	g.node("Softmax", []string{g.layer(h, m.Classifier)}, []string{"probabilities"})
	g.node("ArgMax", []string{"probabilities"}, []string{"class"}, intAttribute("axis", 1), intAttribute("keepdims", 0))
	g.port(12, "probabilities", float, len(m.Schema.Classes))
	g.port(12, "class", int64Type)
	return g.message
}

// layer is eq. 1. Like ours, ONNX's TopK keeps the first of equal entries.
func (g *graph) layer(x string, l *net.Layer) string {
	z := g.apply("MatMul", x, g.matrix(l.Dense().T().Clone()))
	if l.Bias != nil {
		z = g.apply("Add", z, g.floats(l.Bias...))
	}
	if l.K == 0 {
		return z
	}
	kept, places := g.newName("kept"), g.newName("places")
	g.node("TopK", []string{z, g.ints(int64(l.K))}, []string{kept, places}, intAttribute("sorted", 0))
	zeros := g.apply("ConstantOfShape", g.apply("Shape", z))
	return g.with(intAttribute("axis", 1))("ScatterElements", zeros, places, g.apply("Relu", kept))
}
