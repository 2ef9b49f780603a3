package onnx

import (
	"encoding/binary"
	"fmt"

	"github.com/cstp/cstp/net"
)

// TensorProto.DataType.
const float, int64Type = 1, 7

// A graph is a GraphProto under construction. Values are known by their names.
type graph struct {
	message
	values int
}

func (g *graph) newName(kind string) string {
	g.values++
	return fmt.Sprint(kind, "_", g.values)
}

// An attribute is an AttributeProto.
type attribute message

func intAttribute(name string, value int) attribute {
	return attribute(message{}.text(1, name).int(3, value).int(20, 2))
}

func intsAttribute(name string, values ...int) attribute {
	m := message{}.text(1, name)
	for _, v := range values {
		m = m.int(8, v)
	}
	return attribute(m.int(20, 7))
}

// node adds a NodeProto.
func (g *graph) node(operator string, inputs, outputs []string, attributes ...attribute) {
	var m message
	for _, name := range inputs {
		m = m.text(1, name)
	}
	for _, name := range outputs {
		m = m.text(2, name)
	}
	m = m.text(4, operator)
	for _, a := range attributes {
		m = m.bytes(5, a)
	}
	g.message = g.bytes(1, m)
}

// with returns a function that applies an operator with some attributes.
func (g *graph) with(attributes ...attribute) func(operator string, inputs ...string) string {
	return func(operator string, inputs ...string) string {
		output := g.newName(operator)
		g.node(operator, inputs, []string{output}, attributes...)
		return output
	}
}

func (g *graph) apply(operator string, inputs ...string) string { return g.with()(operator, inputs...) }

// constant adds a TensorProto.
func constant[E float32 | int64](g *graph, dataType int, values []E, shape ...int) string {
	var m message
	for _, size := range shape {
		m = m.int(1, size)
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, values) // it fails only for types of no fixed size
	name := g.newName("constant")
	g.message = g.bytes(5, m.int(2, dataType).text(8, name).bytes(9, raw))
	return name
}

func (g *graph) floats(values ...float32) string { return constant(g, float, values, len(values)) }
func (g *graph) ints(values ...int64) string     { return constant(g, int64Type, values, len(values)) }

func (g *graph) matrix(m *net.Matrix) string {
	values := m.Clone().Values()
	return constant(g, float, values, m.Rows(), m.Cols())
}

// port declares an input (field 11) or output (12) with one entry for each
// sample, as a ValueInfoProto.
func (g *graph) port(field int, name string, dataType int, entryShape ...int) {
	shape := message{}.bytes(1, message{}.text(2, "samples"))
	for _, size := range entryShape {
		shape = shape.bytes(1, message{}.int(1, size))
	}
	tensor := message{}.int(1, dataType).bytes(2, shape)
	g.message = g.bytes(field, message{}.text(1, name).bytes(2, message{}.bytes(1, tensor)))
}
