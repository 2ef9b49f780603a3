package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Shape is the size of an image, and zero for samples that are not images.
// Pixels are stored row by row, with the channels of a pixel side by side.
type Shape struct {
	Height   int `json:"height"`
	Width    int `json:"width"`
	Channels int `json:"channels"`
}

// Size returns the number of values in an image.
func (s Shape) Size() int { return s.Height * s.Width * s.Channels }

// String returns the shape in the form 28x28x1.
func (s Shape) String() string { return fmt.Sprintf("%dx%dx%d", s.Height, s.Width, s.Channels) }

func (s Shape) validate() error {
	if min(s.Height, s.Width, s.Channels) < 1 || float64(s.Height)*float64(s.Width)*float64(s.Channels) > maxFeatures {
		return fmt.Errorf("an image of shape %v must hold from 1 to %d values", s, maxFeatures)
	}
	return nil
}

// Schema says how a file became features and classes. It encodes to JSON, and
// equal schemas encode to equal bytes. Its slices are shared: do not modify them.
type Schema struct {
	Features int      `json:"features"`
	Shape    Shape    `json:"shape,omitzero"`
	Classes  []string `json:"classes"`

	// Pixels is the range of an image's values: "" for 0 to 255, "unit" for 0 to 1, or "other".
	Pixels string `json:"pixels,omitempty"`

	// For a table: the columns that make up the features, the label's column, the
	// number of columns in the file, and its decimal mark if that was evident.
	Columns     []Column `json:"columns,omitempty"`
	Label       Column   `json:"label,omitzero"`
	TableWidth  int      `json:"table_width,omitempty"`
	DecimalMark string   `json:"decimal_mark,omitempty"`

	// FirstIndex is 0 or 1 for LIBSVM text, and nil otherwise.
	FirstIndex *int `json:"first_index,omitempty"`
}

const bytePixels, unitPixels, otherPixels = "", "unit", "other"

// PixelRange returns the values of black and white. They are −∞ and +∞ for a
// table, and for images in a range of their own.
func (s Schema) PixelRange() (black, white float32) {
	switch {
	case s.Shape == Shape{} || s.Pixels == otherPixels:
		return float32(math.Inf(-1)), float32(math.Inf(1))
	case s.Pixels == unitPixels:
		return 0, 1
	}
	return 0, 255
}

// Column is a column of a table.
type Column struct {
	Name     string `json:"name,omitempty"`
	Position int    `json:"position"` // from 1
	// Fill stands in for a missing number.
	Fill float32 `json:"fill,omitempty"`
	// Categories is nil for numbers. Each is a feature that is 1 or 0. The commonest
	// comes first and stands in for a missing cell; any other word is all zeros.
	Categories []string `json:"categories,omitempty"`
}

func features(columns []Column) (n int) {
	for _, c := range columns {
		n += max(1, len(c.Categories))
	}
	return n
}

// Validate reports whether s is consistent and within the package's limits.
// Call it on a schema that was decoded from a file.
func (s Schema) Validate() error {
	if s.Features < 1 || s.Features > maxFeatures {
		return fmt.Errorf("%d features, but there must be from 1 to %d", s.Features, maxFeatures)
	}
	if s.Shape != (Shape{}) {
		if err := s.Shape.validate(); err != nil {
			return err
		}
		if s.Shape.Size() != s.Features {
			return fmt.Errorf("an image of shape %v has %d values, but a sample has %d", s.Shape, s.Shape.Size(), s.Features)
		}
	}
	if len(s.Classes) > maxClasses {
		return fmt.Errorf("%d classes, over the limit of %d", len(s.Classes), maxClasses)
	}
	if len(positions(s.Classes)) != len(s.Classes) {
		return errors.New("two classes have the same name")
	}
	if !slices.Contains([]string{bytePixels, unitPixels, otherPixels}, s.Pixels) ||
		!slices.Contains([]string{"", ".", ","}, s.DecimalMark) || s.FirstIndex != nil && *s.FirstIndex>>1 != 0 {
		return errors.New("the range of pixels, the decimal mark or the first index is unknown")
	}
	return s.validateColumns()
}

func (s Schema) validateColumns() error {
	if s.Columns == nil && s.TableWidth == 0 && s.Label.Position == 0 {
		return nil
	}
	if features(s.Columns) != s.Features || s.TableWidth > maxFeatures || s.Label.Position < 1 || s.Label.Position > s.TableWidth {
		return fmt.Errorf("the columns do not make up %d features and a label", s.Features)
	}
	last := 0
	for _, c := range s.Columns {
		if c.Position <= last || c.Position > s.TableWidth || c.Position == s.Label.Position || !finite(c.Fill) {
			return fmt.Errorf("column %d is out of place, or its fill is not finite", c.Position)
		}
		if c.Categories != nil && (len(c.Categories) == 0 || len(c.Categories) > maxCategories) {
			return fmt.Errorf("column %d must have from 1 to %d categories", c.Position, maxCategories)
		}
		if c.Categories != nil && s.Shape != (Shape{}) {
			return fmt.Errorf("column %d is text, so the rows are not images", c.Position)
		}
		last = c.Position
	}
	return nil
}

// positions maps each name to its index.
func positions(names []string) map[string]int {
	index := make(map[string]int, len(names))
	for i, name := range names {
		index[name] = i
	}
	return index
}

func finite(v float32) bool { return math.Abs(float64(v)) <= math.MaxFloat32 }
