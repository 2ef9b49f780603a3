package data

import (
	"errors"
	"fmt"
	"math"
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
