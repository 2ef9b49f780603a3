package patch

import (
	"math"
	"slices"

	"github.com/cstp/cstp/mat"
)

// A cutter holds one image and cuts normalised patches out of it.
type cutter struct {
	Settings
	pixels *mat.Dense[float32] // the shrunk image
	ones   []float32           // as many as a patch has values
}

func newCutter(s Settings) *cutter {
	return &cutter{s, mat.New[float32](s.shrunk().Height, s.shrunk().Width*s.Shape.Channels), slices.Repeat([]float32{1}, s.patchLen())}
}

// load scales and shrinks an image.
func (c *cutter) load(image []float32) {
	channels, gain := c.Shape.Channels, c.Gain/float32(c.Shrink*c.Shrink)
	c.pixels.Zero()
	for y := range c.pixels.Rows() * c.Shrink {
		from, to := image[y*c.Shape.Width*channels:], c.pixels.Row(y/c.Shrink)
		for ; len(to) > 0; to = to[channels:] {
			for range c.Shrink {
				for k, v := range from[:channels] {
					to[k] += (v - c.Offset) * gain
				}
				from = from[channels:]
			}
		}
	}
}

// flip mirrors the image left to right.
func (c *cutter) flip() {
	for y := range c.pixels.Rows() {
		slices.Reverse(c.pixels.Row(y))
		for pixel := range slices.Chunk(c.pixels.Row(y), c.Shape.Channels) {
			slices.Reverse(pixel)
		}
	}
}

// cut sets dst to the p̂ whose top left corner is at row y and column x.
func (c *cutter) cut(dst []float32, y, x int) {
	pixels, stride := c.pixels.Raw()
	run, from := c.Patch.Width*c.Shape.Channels, y*stride+x*c.Shape.Channels
	for to := 0; to < len(dst); to, from = to+run, from+stride {
		copy(dst[to:to+run], pixels[from:from+run])
	}
	n := float32(len(dst))
	mat.Axpy(dst, -mat.Dot(dst, c.ones)/n, c.ones)
	mat.Scale(dst, 1/sqrt(mat.Dot(dst, dst)/n+c.Contrast))
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
