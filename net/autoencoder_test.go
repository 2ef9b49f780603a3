package net

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
	"github.com/cstp/cstp/svd"
)

func TestADenseAutoencoderFindsThePrincipalComponents(t *testing.T) {
	const samples, features, width = 700, 20, 5
	set := blobSet(samples, features, width+1)
	a := must(TrainAutoencoder(background, set, AutoencoderConfig{Width: width, Rounds: 30}))
	scaled := func(x *Matrix) *Matrix {
		x.EachRow(func(_ int, row []float32) { a.Scaling.Apply(row) })
		return x
	}
	x := set.Matrix(0, samples)
	rebuilt := must(a.Decode(must(a.Encode(x))))
	if got, want := must(a.MeanSquaredError(background, set)), distance(x, rebuilt, nil)/samples/features; math.Abs(got/want-1) > 1e-4 {
		t.Errorf("mean squared error %v, want %v", got, want)
	}
	// No code of that width can leave less than the other singular values (Eckart and Young).
	got, least := distance(scaled(x), scaled(rebuilt), nil), energy(must(svd.Jacobi(background, x)).S[width:])
	if math.Abs(got/least-1) > 1e-3 {
		t.Errorf("squared error %v, want %v", got, least)
	}
}

func TestASparseEncoderImprovesOnItsPattern(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	set := blobSet(700, 40, 12)
	train := func(rounds int) *Autoencoder {
		return must(TrainAutoencoder(background, set, AutoencoderConfig{Width: 10, Density: 0.3, Rounds: rounds}))
	}
	_, pattern, _ := train(1).Encoder.(*sparse.CSR[float32]).Raw()
	last := math.Inf(1)
	for rounds := 1; rounds <= 5; rounds++ {
		a := train(rounds)
		mse := must(a.MeanSquaredError(background, set))
		if _, indices, _ := a.Encoder.(*sparse.CSR[float32]).Raw(); !(mse < last) || !slices.Equal(indices, pattern) || len(indices) != 3*40 {
			t.Fatalf("round %d: error %v after %v, with %d entries", rounds, mse, last, len(indices))
		}
		last = mse
	}
	runtime.GOMAXPROCS(1)
	want := train(2)
	runtime.GOMAXPROCS(5)
	near(t, "decoder", train(2).Decoder.Dense(), want.Decoder.Dense(), 0)
}

func TestAnAutoencoderCopesWithTooLittleToEncode(t *testing.T) {
	constant := must(data.New(mat.FromSlice(2, 2, []float32{3, 7, 3, 7}), []int{0, 0}))
	for _, set := range []*data.Set{blobSet(50, 4, 2), blobSet(3, 30, 2), constant} {
		for _, density := range []float64{1, 0.05} { // the second has empty rows
			a := must(TrainAutoencoder(background, set, AutoencoderConfig{Width: 200, Density: density}))
			if mse := must(a.MeanSquaredError(background, set)); !(mse < 1e-6) {
				t.Errorf("%d features, density %v: error %v", set.Features(), density, mse)
			}
		}
	}
}

func TestAnEncoderStartsAClassifier(t *testing.T) {
	set := blobSet(650, 16, 4)
	for _, density := range []float64{1, 0.25} {
		a := must(TrainAutoencoder(background, set, AutoencoderConfig{Width: 12, Density: density, Seed: 5}))
		encoder := a.Encoder.Dense().Clone()
		still := must(a.TrainClassifier(background, set, Config{Passes: 1, Beta: 1e-9})).Layers[0].Dense()
		for i := range still.Rows() {
			if got, want := still.Row(i), encoder.Row(i); mat.Dot(got, want) < 0.9999*mat.Norm(got)*mat.Norm(want) {
				t.Fatalf("row %d starts as %v, not along %v", i, got, want)
			}
		}
		model := must(Read(bytes.NewReader(fileBytes(must(a.TrainClassifier(background, set, Config{Layers: []int{10}, Passes: 10}))))))
		if e := must(model.Evaluate(background, blobSet(200, 16, 4))); e.Error > 3 || !slices.Equal(model.Config.Density, []float64{density, 1}) {
			t.Errorf("error %v%% with %+v", e.Error, model.Config)
		}
		near(t, "the encoder afterward", a.Encoder.Dense(), encoder, 0)
	}
}

func TestAnAutoencoderRefusesBadInput(t *testing.T) {
	set := blobSet(50, 4, 2)
	for text, config := range map[string]AutoencoderConfig{"width": {Width: -1}, "density": {Density: 1.5}, "rounds": {Rounds: -1}} {
		_, err := TrainAutoencoder(background, set, config)
		wantError(t, err, text)
	}
	_, err := TrainAutoencoder(background, set.Subset(nil), AutoencoderConfig{})
	wantError(t, err, "no samples")
	cancelled, cancel := context.WithCancel(background)
	cancel()
	if _, err = TrainAutoencoder(cancelled, set, AutoencoderConfig{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gives %v", err)
	}
	a := must(TrainAutoencoder(background, set, AutoencoderConfig{Width: 2}))
	_, err = a.Encode(mat.New[float32](1, 5))
	wantError(t, err, "5 values")
	_, err = a.Decode(mat.FromSlice(1, 2, []float32{0, float32(math.NaN())}))
	wantError(t, err, "finite")
	_, err = a.TrainClassifier(background, blobSet(50, 5, 2), Config{})
	wantError(t, err, "5 features")
}
