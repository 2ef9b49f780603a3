package onnx

import (
	"slices"

	"github.com/cstp/cstp/net/patch"
)

// patches follows the steps in package patch's comment, on images with their channels first.
func (g *graph) patches(rows string, l *patch.Layer) string {
	shape := l.Shape
	image := g.apply("Reshape", rows, g.ints(-1, int64(shape.Height), int64(shape.Width), int64(shape.Channels)))
	image = g.apply("Mul", g.apply("Sub", g.channelsFirst(image), g.floats(l.Offset)), g.floats(l.Gain))
	if l.Shrink > 1 {
		image = g.with(intsAttribute("kernel_shape", l.Shrink, l.Shrink), intsAttribute("strides", l.Shrink, l.Shrink))("AveragePool", image)
	}
	filters := g.filters(l)
	features := g.pooledCodes(image, filters, l)
	if !l.Mirror {
		return features
	}
	const end = -1 << 62 // before the first column
	flipped := g.apply("Slice", image, g.ints(-1), g.ints(end), g.ints(3), g.ints(-1))
	return g.apply("Add", features, g.pooledCodes(flipped, filters, l))
}

func (g *graph) channelsFirst(images string) string {
	return g.with(intsAttribute("perm", 0, 3, 1, 2))("Transpose", images)
}

// filters removes each filter's mean, which is the same as removing each patch's.
func (g *graph) filters(l *patch.Layer) string {
	values := l.Filters.Clone().Values()
	f := g.channelsFirst(constant(g, float, values, l.Filters.Rows(), l.Patch.Height, l.Patch.Width, l.Shape.Channels))
	return g.apply("Sub", f, g.with(intsAttribute("axes", 1, 2, 3))("ReduceMean", f))
}

func (g *graph) pooledCodes(image, filters string, l *patch.Layer) string {
	n := l.Filters.Cols()
	box := constant(g, float, slices.Repeat([]float32{1 / float32(n)}, n), 1, l.Shape.Channels, l.Patch.Height, l.Patch.Width)
	mean, meanSquare := g.apply("Conv", image, box), g.apply("Conv", g.apply("Mul", image, image), box)
	variance := g.apply("Relu", g.apply("Sub", meanSquare, g.apply("Mul", mean, mean)))
	z := g.apply("Div", g.apply("Conv", image, filters), g.apply("Sqrt", g.apply("Add", variance, g.floats(l.Contrast))))

	bothSigns := g.with(intAttribute("axis", 1))("Concat", z, g.apply("Neg", z))
	codes := g.apply("Relu", g.apply("Sub", bothSigns, g.floats(l.Threshold)))
	down, across := l.Pooling()
	pooled := g.apply("MatMul", g.matrix(down), g.apply("MatMul", codes, g.matrix(across.T().Clone())))
	return g.apply("Flatten", g.with(intsAttribute("perm", 0, 2, 3, 1))("Transpose", g.apply("Sqrt", pooled)))
}
