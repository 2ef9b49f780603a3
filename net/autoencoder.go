package net

// The autoencoder of Matsumoto et al. is linear: x̂ = V·W·x, for a centred x. Its
// error Σ|x − V·W·x|² depends on the samples only through C = Σ x·xᵀ, so one pass
// gathers C, and alternating least squares never looks at a sample again.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/solve"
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
	for lo := 0; lo < set.Len() && ctx.Err() == nil; lo += blockRows {
		x := set.Matrix(lo, min(set.Len(), lo+blockRows))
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

// alternation is the state of alternating least squares, in float64.
type alternation struct {
	ctx  context.Context
	c    *mat.Dense[float64] // Σ x·xᵀ
	w, v *mat.Dense[float64] // W and Vᵀ, with a row for each entry of the code
	wc   *mat.Dense[float64] // W·C
}

func (a *Autoencoder) fit(ctx context.Context, set *data.Set) error {
	sums := solve.NewMoments[float64](set.Features(), 0)
	for lo := 0; lo < set.Len() && ctx.Err() == nil; lo += blockRows {
		x := set.Matrix(lo, min(set.Len(), lo+blockRows))
		x.EachRow(func(_ int, row []float32) { a.Scaling.Apply(row) })
		sums.Add(convert[float64](x), mat.New[float64](x.Rows(), 0))
	}
	s := &alternation{ctx: ctx, c: sums.Gram(), w: convert[float64](a.Encoder.Dense())}
	fitEncoder := s.fitDenseEncoder
	if pattern, ok := a.Encoder.(*sparse.CSR[float32]); ok {
		fitEncoder = func() error { return s.fitSparseEncoder(pattern) }
	}
	for range a.Config.Rounds {
		if err := s.fitDecoder(); err != nil {
			return err
		}
		if err := fitEncoder(); err != nil {
			return err
		}
	}
	if err := s.fitDecoder(); err != nil {
		return err
	}
	if w, ok := a.Encoder.(Full); ok {
		mat.Convert(w.Matrix, s.w)
	}
	a.Decoder = Full{convert[float32](s.v).T().Clone()}
	return nil
}

// fitDecoder solves (W·C·Wᵀ)·Vᵀ = W·C.
func (s *alternation) fitDecoder() (err error) {
	if s.wc, err = product(s.ctx, s.w, s.c); err != nil {
		return err
	}
	s.v, err = s.divide(s.wc, s.w)
	return err
}

// fitDenseEncoder solves (VᵀV)·W = Vᵀ, which is best whatever C is. The rounds
// then turn W toward the principal components.
func (s *alternation) fitDenseEncoder() (err error) {
	s.w, err = s.divide(s.v, s.v)
	return err
}

// divide returns (a·bᵀ)⁻¹·a, damped for a code that is wider than the data's rank.
func (s *alternation) divide(a, b *mat.Dense[float64]) (*mat.Dense[float64], error) {
	gram, err := product(s.ctx, a, b.T())
	if err != nil {
		return nil, err
	}
	x := a.Clone()
	return x, s.solveDamped(x, gram, 1e-6*trace(gram)/float64(gram.Rows()))
}

// solveDamped replaces x by (gram + weight·I)⁻¹·x.
func (s *alternation) solveDamped(x, gram *mat.Dense[float64], weight float64) error {
	if !(weight > 0x1p-200) { // no input ever varies
		x.Zero()
		return s.ctx.Err()
	}
	factor, err := solve.CholeskyShifted(s.ctx, gram, weight)
	if err != nil {
		return err
	}
	return factor.SolveContext(s.ctx, x, x)
}

// fitSparseEncoder updates the rows of w in turn, as each depends on the others.
// With G = VᵀV, the best change to row i on its inputs S solves
//
//	G[i,i]·C[S,S]·change = (Vᵀ·C − G·W·C)[i,S]
func (s *alternation) fitSparseEncoder(w *sparse.CSR[float32]) error {
	const damping = 1e-2 // or a weight could grow without limit on an input that is hardly ever lit
	g, err := product(s.ctx, s.v, s.v.T())
	if err != nil {
		return err
	}
	wanted, err := product(s.ctx, s.v, s.c)
	if err != nil {
		return err
	}
	weight, reached := damping*trace(s.c)/float64(s.c.Rows()), make([]float64, s.c.Rows())
	for i := range g.Rows() {
		inputs, stored := w.Row(i)
		mat.MulVec(reached, s.wc.T(), g.Row(i))
		change := make([]float64, len(inputs))
		for e, j := range inputs {
			change[e] = ratio(wanted.At(i, int(j))-reached[j], g.At(i, i))
		}
		if err := s.solveDamped(mat.FromSlice(len(inputs), 1, change), submatrix(s.c, inputs), weight); err != nil {
			return err
		}
		for e, j := range inputs {
			s.w.Row(i)[j] += change[e]
			stored[e] = float32(s.w.At(i, int(j)))
		}
		mat.AddRows(s.wc.Row(i), s.c, inputs, change)
	}
	return nil
}
