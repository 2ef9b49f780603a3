package net

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// An Autoencoder turns samples into shorter codes and back. Its methods are safe
// for concurrent use.
type Autoencoder struct {
	Config  AutoencoderConfig // with the defaults filled in
	Schema  data.Schema       // of the training samples
	Scaling Scaling
	Encoder Linear // W: a *sparse.CSR, or [Full] at density 1
	Decoder Linear // V, which is dense
}

// AutoencoderConfig holds the settings of [TrainAutoencoder]. A zero field takes its default.
type AutoencoderConfig struct {
	Width   int     // of a code; 500, as in the paper
	Density float64 // share of the encoder that is stored; 1
	Rounds  int     // of alternating least squares; 8
	Seed    uint64
}

// TrainAutoencoder fits an autoencoder to a set's samples, and ignores their
// labels. The encoder keeps the random pattern that it starts with.
func TrainAutoencoder(ctx context.Context, set *data.Set, c AutoencoderConfig) (*Autoencoder, error) {
	c.Width, c.Density, c.Rounds = cmp.Or(c.Width, 500), cmp.Or(c.Density, 1), cmp.Or(c.Rounds, 8)
	layer := Config{Layers: []int{c.Width}, Density: []float64{c.Density}, Rounds: c.Rounds, Seed: c.Seed}
	if err := cmp.Or(layer.Check(), require(set != nil && set.Len() > 0, "there are no samples to train on")); err != nil {
		return nil, err
	}
	m, n := float64(c.Width), float64(set.Features())
	if err := layer.checkMemory(8 * (3*n*n + 8*m*n + 3*m*m)); err != nil {
		return nil, err
	}
	scaling, err := FitScaling(ctx, set, layer.withDefaults(set).Scaling)
	if err != nil {
		return nil, err
	}
	a := &Autoencoder{Config: c, Schema: set.Schema(), Scaling: scaling}
	if a.Encoder, err = randomProjection(layer.source(forWeights, 0), c.Width, set.Features(), c.Density, 1/math.Sqrt(n)); err != nil {
		return nil, err
	}
	if err := a.fit(ctx, set); err != nil {
		return nil, err
	}
	return a, nil
}

// Encode returns the code of each row of x, which is in the data's own units.
// A wrong width, a NaN or an infinity is an error.
func (a *Autoencoder) Encode(x *Matrix) (*Matrix, error) {
	x = x.Clone()
	if x.Cols() == a.Schema.Features {
		x.EachRow(func(_ int, row []float32) { a.Scaling.Apply(row) })
	}
	return checkedProject(a.Encoder, x)
}

// Decode returns the sample that each row of codes stands for, in the data's own
// units. It fails as Encode does.
func (a *Autoencoder) Decode(codes *Matrix) (*Matrix, error) {
	x, err := checkedProject(a.Decoder, codes)
	if err != nil {
		return nil, err
	}
	x.EachRow(func(_ int, row []float32) { a.Scaling.Undo(row) })
	return x, nil
}

func checkedProject(w Linear, x *Matrix) (*Matrix, error) {
	if _, n := w.Dims(); x.Cols() != n {
		return nil, fmt.Errorf("the rows have %d values, but the autoencoder takes %d", x.Cols(), n)
	}
	if err := mat.CheckFinite(x); err != nil {
		return nil, fmt.Errorf("the rows must be finite, but %w", err)
	}
	return (&Layer{W: w}).Forward(x)
}

// MeanSquaredError returns the mean over samples and features of (x − x̂)², in
// the data's own units.
func (a *Autoencoder) MeanSquaredError(ctx context.Context, set *data.Set) (float64, error) {
	set, err := a.conform(set)
	if err != nil {
		return 0, err
	}
	var sum float64
	for _, x := range set.Blocks(ctx) {
		codes, err := a.Encode(x)
		if err != nil {
			return 0, err
		}
		rebuilt, err := a.Decode(codes)
		if err != nil {
			return 0, err
		}
		sum += distance(x, rebuilt, nil)
	}
	return ratio(sum, float64(set.Len())*float64(set.Features())), ctx.Err()
}

// conform gives a set the features of the training samples. Its classes stay its own.
func (a *Autoencoder) conform(set *data.Set) (*data.Set, error) {
	schema := a.Schema
	schema.Classes = set.Classes()
	return set.Conform(schema)
}

// TrainClassifier is [Train] for a network whose first layer starts as a copy of
// the encoder, and is then fitted like any other. config.Layers and
// config.Density describe the hidden layers after that one, if there are any.
// The dictionary is none unless config names one.
func (a *Autoencoder) TrainClassifier(ctx context.Context, set *data.Set, config Config) (*Model, error) {
	if err := cmp.Or(config.Check(), checkSet(set)); err != nil {
		return nil, err
	}
	if config.Patches > 0 || config.Scaling != "" {
		return nil, fmt.Errorf("%w: an encoder takes no patch layer, and brings its own scaling", ErrSetting)
	}
	set, err := a.conform(set)
	if err != nil {
		return nil, err
	}
	if len(config.Density) == 0 {
		config.Density = []float64{1}
	}
	config.Density = slices.Insert(perLayer(config.Density, config.Layers), 0, a.Config.Density)
	config.Layers = slices.Concat([]int{a.Config.Width}, config.Layers)
	config.Dictionary, config.encoder = cmp.Or(config.Dictionary, DictionaryNone), a
	return Train(ctx, set, config)
}

// plant puts the encoder in place of a model's random first projection. A linear
// code has no scale of its own, so each row takes the length that the recipe drew.
func (a *Autoencoder) plant(m *Model) {
	first := m.Layers[0]
	length := math.Sqrt(energy(weights(first.W)) / float64(first.Width()))
	var row func(i int) []float32
	if w, ok := a.Encoder.(*sparse.CSR[float32]); ok {
		w = w.Clone()
		first.W, row = w, func(i int) []float32 { _, stored := w.Row(i); return stored }
	} else {
		w := a.Encoder.Dense().Clone()
		first.W, row = Full{w}, w.Row
	}
	for i := range first.Width() {
		mat.Scale(row(i), float32(ratio(length, float64(mat.Norm(row(i))))))
	}
	m.Scaling = a.Scaling
}
