package net

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/cstp/cstp/mat"
)

// check reports whether the model's parts fit together, and all its numbers are finite.
func (m *Model) check() error {
	if err := m.Schema.Validate(); err != nil {
		return err
	}
	n := m.Schema.Features
	if m.Patch != nil {
		if err := m.Patch.Validate(); err != nil {
			return err
		}
		if m.Patch.Shape != m.Schema.Shape {
			return fmt.Errorf("the patch layer takes images of %v, not %v", m.Patch.Shape, m.Schema.Shape)
		}
		n = m.Patch.Features()
	}
	if err := cmp.Or(checkVector(m.Scaling.Mean, n), checkVector(m.Scaling.Scale, n)); err != nil {
		return fmt.Errorf("scaling: %w", err)
	}
	for i, l := range m.all() {
		if err := l.check(n); err != nil {
			return inLayer(i, err)
		}
		n = l.Width()
	}
	return cmp.Or(
		require(n == len(m.Schema.Classes), "the classifier has %d outputs for %d classes", n, len(m.Schema.Classes)),
		require(m.Classifier.K == 0 && m.Classifier.D == nil, "the classifier has a threshold or a dictionary"),
		within("the held-out share", m.Holdout.Share, 0, 1))
}

func (l *Layer) check(inputs int) error {
	if l == nil || l.W == nil {
		return errors.New("no projection")
	}
	m, n := l.Dims()
	err := cmp.Or(
		require(m > 0 && n == inputs, "its W is %d×%d, for %d inputs", m, n, inputs),
		within("k", l.K, 0, m),
		checkVector(weights(l.W), len(weights(l.W))))
	if err == nil && l.Bias != nil {
		err = checkVector(l.Bias, m)
	}
	if err != nil || l.D == nil {
		return err
	}
	if rows, cols := l.D.Dims(); rows != m || cols != m {
		return fmt.Errorf("its D is %d×%d, for %d units", rows, cols, m)
	}
	if d, ok := l.D.(Full); ok {
		return mat.CheckFinite(d.Matrix)
	}
	return nil
}

func checkVector(v []float32, n int) error {
	if len(v) != n {
		return fmt.Errorf("%d values in place of %d", len(v), n)
	}
	return require(mat.CheckFinite(mat.FromSlice(1, n, v)) == nil, "a weight is NaN or infinite")
}
