// Package picture draws samples, activations and weights, a pixel for each value.
package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// The ends of the scale for signed values stay apart for colour-blind readers.
var (
	negative = color.RGBA{0x00, 0x5a, 0x9c, 0xff}
	positive = color.RGBA{0xc8, 0x46, 0x00, 0xff}
)

// Sample draws one of a model's samples, given in the data's own units. A row of
// a table becomes a square of cells, coloured up to three deviations from the mean.
func Sample(m *net.Model, x []float32) *image.RGBA {
	shape := m.Schema.Shape
	if shape == (data.Shape{}) {
		x = slices.Clone(x)
		m.Scaling.Apply(x)
		return Vector(x, 3)
	}
	black, white := m.Schema.PixelRange()
	if math.IsInf(float64(white), 1) {
		black, white = slices.Min(x), slices.Max(x)
	}
	return levels(x, shape, black, white)
}

// Samples draws each row of x as [Sample] does.
func Samples(m *net.Model, x *net.Matrix) []*image.RGBA {
	pictures := make([]*image.RGBA, x.Rows())
	for i := range pictures {
		pictures[i] = Sample(m, x.Row(i))
	}
	return pictures
}

// Atom draws the weights of a unit that reads images of a shape, with its
// largest weight at full strength.
func Atom(weights []float32, shape data.Shape) *image.RGBA {
	limit := mat.MaxAbs(weights)
	if shape.Channels == 3 {
		return levels(weights, shape, -limit, limit)
	}
	return paint(weights, shape, func(pixel []float32) color.RGBA { return signed(mean(pixel) / limit) })
}

// Vector folds values into a square, row by row: orange if positive, blue if
// negative, and at full strength from limit on. Cells left over are transparent.
func Vector(values []float32, limit float32) *image.RGBA {
	side := int(math.Ceil(math.Sqrt(float64(len(values)))))
	shape := data.Shape{Height: (len(values) + side - 1) / side, Width: side, Channels: 1}
	return paint(values, shape, func(pixel []float32) color.RGBA { return signed(pixel[0] / limit) })
}

// URL returns a picture as a data URL, which a page shows with no request.
func URL(picture image.Image) string {
	var file bytes.Buffer
	png.Encode(&file, picture) // fails only for an empty picture, and nothing here is one
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
}

// levels draws three channels in colour, and any other number as their mean.
func levels(x []float32, shape data.Shape, black, white float32) *image.RGBA {
	level := func(v float32) uint8 { return blend(0, 0xff, (v-black)/(white-black)) }
	return paint(x, shape, func(pixel []float32) color.RGBA {
		if len(pixel) == 3 {
			return color.RGBA{level(pixel[0]), level(pixel[1]), level(pixel[2]), 0xff}
		}
		grey := level(mean(pixel))
		return color.RGBA{grey, grey, grey, 0xff}
	})
}

func paint(values []float32, shape data.Shape, colour func(pixel []float32) color.RGBA) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, shape.Width, shape.Height))
	for i := range len(values) / shape.Channels {
		picture.SetRGBA(i%shape.Width, i/shape.Width, colour(values[i*shape.Channels:][:shape.Channels]))
	}
	return picture
}

func signed(v float32) color.RGBA {
	end := positive
	if v < 0 {
		end, v = negative, -v
	}
	return color.RGBA{blend(0xff, end.R, v), blend(0xff, end.G, v), blend(0xff, end.B, v), 0xff}
}

// blend goes a share of the way between two levels, and no further.
func blend(from, to uint8, share float32) uint8 {
	if !(share > 0) { // or 0/0, in a blank picture
		return from
	}
	return uint8(float32(from) + min(share, 1)*(float32(to)-float32(from)) + 0.5)
}

func mean(values []float32) (sum float32) {
	for _, v := range values {
		sum += v
	}
	return sum / float32(len(values))
}
