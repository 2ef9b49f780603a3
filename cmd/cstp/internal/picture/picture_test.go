package picture

import (
	"image"
	"image/color"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

func TestColours(t *testing.T) {
	images := func(channels int, pixels string) *net.Model {
		return &net.Model{Schema: data.Schema{Shape: data.Shape{Height: 1, Width: 3 / channels, Channels: channels}, Pixels: pixels}}
	}
	table := &net.Model{Scaling: net.Scaling{Mean: []float32{10, 10, 10}, Scale: []float32{1, 1, 1}}}
	grey := func(v uint8) color.RGBA { return color.RGBA{v, v, v, 255} }
	for name, c := range map[string]struct {
		got  *image.RGBA
		want []color.RGBA
	}{
		"bytes":      {Sample(images(1, ""), []float32{-9, 100, 300}), []color.RGBA{grey(0), grey(100), grey(255)}},
		"unit":       {Sample(images(1, "unit"), []float32{0, 0.2, 1}), []color.RGBA{grey(0), grey(51), grey(255)}},
		"other":      {Sample(images(1, "other"), []float32{-1, 0, 4}), []color.RGBA{grey(0), grey(51), grey(255)}},
		"colour":     {Sample(images(3, ""), []float32{1, 2, 3}), []color.RGBA{{1, 2, 3, 255}}},
		"table":      {Sample(table, []float32{13, 10, 0}), []color.RGBA{positive, grey(255), negative, {}}},
		"blank atom": {Atom([]float32{0}, data.Shape{Height: 1, Width: 1, Channels: 1}), []color.RGBA{grey(255)}},
	} {
		for i, want := range c.want {
			if width := c.got.Bounds().Dx(); c.got.RGBAAt(i%width, i/width) != want {
				t.Errorf("%s: pixel %d is %v, want %v", name, i, c.got.RGBAAt(i%width, i/width), want)
			}
		}
	}
}

func TestGridHoldsEveryTileAndLetter(t *testing.T) {
	up, down := Vector([]float32{1}, 1), Vector([]float32{-1}, 1)
	grid := Grid([]Row{{Title: "l", Tiles: []*image.RGBA{up, up}}, {Title: "t?", Tiles: []*image.RGBA{up, down}}})
	count := map[color.RGBA]int{}
	for y := range grid.Bounds().Dy() {
		for x := range grid.Bounds().Dx() {
			count[grid.RGBAAt(x, y)]++
		}
	}
	const tile, dot = 64 * 64, 2 * 2
	if count[positive] != 3*tile || count[negative] != tile || count[color.RGBA{0x11, 0x11, 0x11, 255}] != (10+12)*dot {
		t.Errorf("got %v", count)
	}
	for _, dots := range glyphs {
		if len(dots) != len(glyphNames)*glyphWidth-1 {
			t.Errorf("a line of the font has %d dots", len(dots))
		}
	}
}
