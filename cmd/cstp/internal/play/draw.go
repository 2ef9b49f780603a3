package play

import (
	"errors"
	"fmt"
	"math"

	"github.com/cstp/cstp/data"
)

// A point is x and y, from 0 to 1 across the drawing pad, or in pixels once placed.
type point [2]float64

// A stroke is where the pen went while it was down.
type stroke []point

// MNIST's digits were fitted into a box of 20 pixels, and then placed with their
// centre of mass on pixel (14, 14) of 28×28. These are shares of the image's side.
const (
	inkBox    = 20.0 / 28
	inkCentre = 14.5 / 28
	penWidth  = 2.6 / 28
)

const maxPoints = 3000

// drawable reports whether a model reads small grey squares, whose white is known.
func drawable(s data.Schema) bool {
	_, white := s.PixelRange()
	return s.Shape.Channels == 1 && s.Shape.Height == s.Shape.Width && s.Shape.Width <= 128 && !math.IsInf(float64(white), 1)
}

// render draws strokes in white on black, sized and centred as MNIST's digits are.
// It scales the lines and not their picture, so a small digit gets the same pen as a large one.
func render(strokes []stroke, schema data.Schema) ([]float32, error) {
	if !drawable(schema) {
		return nil, errors.New("this model does not read drawings")
	}
	lo, hi, err := bounds(strokes)
	if err != nil {
		return nil, err
	}
	side := schema.Shape.Width
	zoom := (inkBox - penWidth) * float64(side) / max(hi[0]-lo[0], hi[1]-lo[1], 0.01) // a dot stays a dot
	centre := inkCentre * float64(side)
	shift := point{centre - zoom*(lo[0]+hi[0])/2, centre - zoom*(lo[1]+hi[1])/2}
	mass := centreOfMass(ink(strokes, side, zoom, shift), side)
	pixels := ink(strokes, side, zoom, point{shift[0] + centre - mass[0], shift[1] + centre - mass[1]})
	_, white := schema.PixelRange()
	for i := range pixels {
		pixels[i] *= white
	}
	return pixels, nil
}

func bounds(strokes []stroke) (lo, hi point, err error) {
	lo, points := point{1, 1}, 0
	for _, s := range strokes {
		points += len(s)
		for _, p := range s {
			lo, hi = point{min(lo[0], p[0]), min(lo[1], p[1])}, point{max(hi[0], p[0]), max(hi[1], p[1])}
		}
	}
	if points == 0 || points > maxPoints || min(lo[0], lo[1]) < 0 || max(hi[0], hi[1]) > 1 {
		err = fmt.Errorf("a drawing must have from 1 to %d points, all on the pad", maxPoints)
	}
	return lo, hi, err
}

// ink returns how much of each pixel the pen covers, with every point p at zoom·p + shift.
func ink(strokes []stroke, side int, zoom float64, shift point) []float32 {
	pixels, radius := make([]float32, side*side), penWidth*float64(side)/2
	place := func(p point) point { return point{zoom*p[0] + shift[0], zoom*p[1] + shift[1]} }
	for _, s := range strokes {
		for i := range s {
			from, to := place(s[max(i-1, 0)]), place(s[i])
			for j := range pixels {
				cover := radius + 0.5 - distanceToSegment(pixelCentre(j, side), from, to)
				pixels[j] = max(pixels[j], float32(min(cover, 1)))
			}
		}
	}
	return pixels
}

func pixelCentre(i, side int) point { return point{float64(i%side) + 0.5, float64(i/side) + 0.5} }

func distanceToSegment(p, from, to point) float64 {
	dx, dy, px, py := to[0]-from[0], to[1]-from[1], p[0]-from[0], p[1]-from[1]
	along := min(max((px*dx+py*dy)/max(dx*dx+dy*dy, 1e-12), 0), 1)
	return math.Hypot(px-along*dx, py-along*dy)
}

func centreOfMass(pixels []float32, side int) point {
	var x, y, mass float64
	for i, v := range pixels {
		p := pixelCentre(i, side)
		x, y, mass = x+float64(v)*p[0], y+float64(v)*p[1], mass+float64(v)
	}
	mass = max(mass, 1e-12)
	return point{x / mass, y / mass}
}
