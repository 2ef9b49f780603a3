// Package baseline trains the two networks that the CSTP paper compares itself
// with: one by backpropagation, and one by difference target propagation (Lee,
// Zhang, Fischer and Bengio 2015), which learns an auxiliary network to carry
// targets backward.
//
// Both are multilayer perceptrons with ReLU units, stepped by Adam. All else is
// shared with the iterated recipe (see [net.TrainByRule]), and the result is a
// [net.Model] like any other.
package baseline

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// The values of [net.Config.Recipe] that [Train] takes.
const (
	Backprop = "backprop"
	DTP      = "dtp"
)

// Has reports whether recipe names a baseline.
func Has(recipe string) bool { return recipe == Backprop || recipe == DTP }

// settings are the fields of a net.Config that mean something here.
var settings = []string{"Recipe", "Layers", "Passes", "Seed", "Scaling", "Eta", "Batch", "Dropout", "Noise", "Smoothing", "Validation", "Progress", "MaxMemory"}

// Check reports the first setting that is impossible, or that belongs to CSTP alone.
func Check(config net.Config) error {
	if !Has(config.Recipe) {
		return fmt.Errorf("%w: a baseline's recipe must be %s or %s, not %q", net.ErrSetting, Backprop, DTP, config.Recipe)
	}
	values := reflect.ValueOf(config)
	for i, field := range reflect.VisibleFields(values.Type()) {
		harmless := field.Name == "Dictionary" && config.Dictionary == net.DictionaryNone // as in a trained model's Config
		if !values.Field(i).IsZero() && !slices.Contains(settings, field.Name) && !harmless {
			return fmt.Errorf("%w: %s does not apply to the %s recipe", net.ErrSetting, strings.ToLower(field.Name), config.Recipe)
		}
	}
	config.Recipe = ""
	return config.Check()
}

// Train fits a network by config.Recipe. config.Eta is Adam's largest step, and
// Layers, Passes, Seed, Scaling, Batch, Dropout, Noise, Smoothing, Validation,
// Progress and MaxMemory are as for [net.Train]. Any other setting is an error.
func Train(ctx context.Context, set *data.Set, config net.Config) (*net.Model, error) {
	if err := Check(config); err != nil {
		return nil, err
	}
	differences, eta := backpropagate, 3e-3 // both steps were chosen on MNIST's validation part
	if config.Recipe == DTP {
		differences, eta = newInverses(config.Seed).propagate, 1e-3
	}
	config.Eta = cmp.Or(config.Eta, eta)
	optimiser := adam{}
	return net.TrainByRule(ctx, set, config, func(layers []*net.Layer, h []*net.Matrix, rate float64) error {
		deltas, err := differences(layers, h)
		for l, delta := range deltas {
			optimiser.step(layers[l], h[l], delta, rate*config.Eta)
		}
		return err
	})
}
