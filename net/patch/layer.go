// Package patch is a convolutional layer that learns without labels or
// gradients. It applies a projection, a dictionary and a threshold to every
// patch of an image, and pools the results over a coarse grid:
//
//	image    (pixels − Offset)·Gain, averaged over squares of side Shrink
//	patch    p, at every position that lies wholly inside the image
//	         p̂ = (p − mean p) / √(variance p + Contrast)
//	codes    z = Filters·p̂, then max(z − Threshold, 0) and max(−z − Threshold, 0)
//	features the square root of each code's weighted mean in each cell of the grid
//
// Features are ordered by the grid's row, its column, the sign and the atom.
package patch

import (
	"errors"
	"fmt"
	"math"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

// Limits on a layer, set well above real use.
const (
	MaxPatchLen = 2048    // values in a patch
	MaxGrid     = 64      // cells along a side
	MaxFeatures = 1 << 20 // outputs
)

// An Extent is a number of rows and columns.
type Extent struct {
	Height int `json:"height"`
	Width  int `json:"width"`
}

// Settings is all of a layer but its filters. It encodes to JSON.
type Settings struct {
	Shape     data.Shape `json:"shape"`
	Offset    float32    `json:"offset"`
	Gain      float32    `json:"gain"`
	Shrink    int        `json:"shrink"` // pixels that fill no square, below and to the right, are dropped
	Patch     Extent     `json:"patch"`  // in the shrunk image
	Contrast  float32    `json:"contrast"`
	Threshold float32    `json:"threshold"`
	Grid      Extent     `json:"grid"`

	// Mirror adds the features of the shrunk image flipped left to right. For a
	// ridge fit, that equals training on both images with every atom's mirror
	// image added to the dictionary, and its Gram matrix costs an eighth.
	Mirror bool `json:"mirror,omitempty"`
}

// A Layer turns images into features. It is safe for concurrent use.
type Layer struct {
	Settings
	// Filters is the dictionary times the whitening projection, an atom in each
	// row. A row is ordered as an image is: by row, column and channel.
	Filters *mat.Dense[float32]
}

// Features returns the number of outputs for an image.
func (l *Layer) Features() int { return l.Grid.Height * l.Grid.Width * 2 * l.Filters.Rows() }

// Validate reports whether the layer is consistent, finite and within the
// limits. Call it on a layer that was decoded from a file.
func (l *Layer) Validate() error {
	if l.Filters == nil {
		return errors.New("patch: no filters")
	}
	if err := l.check(l.Filters.Rows()); err != nil {
		return err
	}
	if l.Filters.Cols() != l.patchLen() {
		return fmt.Errorf("patch: filters of %d values for patches of %d", l.Filters.Cols(), l.patchLen())
	}
	if err := mat.CheckFinite(l.Filters); err != nil {
		return fmt.Errorf("patch: in the filters, %w", err)
	}
	return nil
}

func (s Settings) check(atoms int) error {
	if s.Shape == (data.Shape{}) {
		return ErrNoShape
	}
	if err := (data.Schema{Features: s.Shape.Size(), Shape: s.Shape}).Validate(); err != nil {
		return fmt.Errorf("patch: %w", err)
	}
	numbers := mat.FromSlice(1, 4, []float32{s.Offset, s.Gain, s.Contrast, s.Threshold})
	switch {
	case mat.CheckFinite(numbers) != nil || s.Gain <= 0 || s.Contrast <= 0 || s.Threshold < 0:
		return fmt.Errorf("patch: impossible offset, gain, contrast or threshold in %v", numbers.Row(0))
	case s.Shrink < 1:
		return fmt.Errorf("patch: cannot shrink by %d", s.Shrink)
	case !s.Patch.within(s.shrunk()):
		return fmt.Errorf("patch: patches of %v do not fit in images taken as %v", s.Patch, s.shrunk())
	case s.patchLen() < 2 || s.patchLen() > MaxPatchLen:
		return fmt.Errorf("patch: a patch must hold from 2 to %d values, not %d", MaxPatchLen, s.patchLen())
	case !s.Grid.within(s.positions()):
		return fmt.Errorf("patch: a grid of %v does not fit the %v positions of a patch", s.Grid, s.positions())
	case !s.Grid.within(Extent{MaxGrid, MaxGrid}):
		return fmt.Errorf("patch: a grid of %v, over the limit of %d cells a side", s.Grid, MaxGrid)
	case atoms < 1 || atoms > MaxFeatures/(2*s.Grid.Height*s.Grid.Width):
		return fmt.Errorf("patch: %d atoms on a grid of %v must give from 1 to %d features", atoms, s.Grid, MaxFeatures)
	}
	return nil
}

// String returns the extent in the form 6x6.
func (e Extent) String() string { return fmt.Sprintf("%dx%d", e.Height, e.Width) }

func (e Extent) within(bound Extent) bool {
	return e.Height >= 1 && e.Width >= 1 && e.Height <= bound.Height && e.Width <= bound.Width
}

func (s Settings) shrunk() Extent { return Extent{s.Shape.Height / s.Shrink, s.Shape.Width / s.Shrink} }

func (s Settings) positions() Extent {
	return Extent{s.shrunk().Height - s.Patch.Height + 1, s.shrunk().Width - s.Patch.Width + 1}
}

func (s Settings) patchLen() int { return s.Patch.Height * s.Patch.Width * s.Shape.Channels }

// Pooling returns the weights of the pooling, as cells × positions along each
// axis: cell (i, j) weighs the patch at (y, x) by down(i, y)·across(j, x).
func (s Settings) Pooling() (down, across *mat.Dense[float32]) {
	return triangles(s.Grid.Height, s.positions().Height), triangles(s.Grid.Width, s.positions().Width)
}

// triangles returns a triangular window of sum one about the middle of each cell.
// Windows that overlap widely make features change smoothly as an object moves.
func triangles(cells, positions int) *mat.Dense[float32] {
	const reach = 1.4 // in cells, to either side
	m := mat.New[float32](cells, positions)
	for cell := range cells {
		row, sum := m.Row(cell), float32(0)
		for p := range row {
			distance := (float64(p)+0.5)*float64(cells)/float64(positions) - (float64(cell) + 0.5)
			row[p] = float32(max(0, reach-math.Abs(distance)))
			sum += row[p]
		}
		mat.Scale(row, 1/sum)
	}
	return m
}
