package net

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

var background = context.Background()

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, seed)) }

// must unwraps a result whose error would be a bug in the test or the code.
func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// blobs returns samples around one random centre for each class, sorted by class.
func blobs(samples, features, classes int) (*Matrix, []int) {
	centres, x := gaussian(seeded(1), classes, features, 1), gaussian(seeded(uint64(samples)), samples, features, 0.5)
	labels := make([]int, samples)
	for i := range labels {
		labels[i] = i * classes / samples
		mat.Axpy(x.Row(i), 1, centres.Row(labels[i]))
	}
	return x, labels
}

func blobSet(samples, features, classes int) *data.Set {
	return must(data.New(blobs(samples, features, classes)))
}

func fileBytes(m *Model) []byte {
	var file bytes.Buffer
	must(m.WriteTo(&file))
	return file.Bytes()
}

// near fails unless |got − want| ≤ tolerance·|want|.
func near(t *testing.T, what string, got, want *Matrix, tolerance float64) {
	t.Helper()
	if gap := math.Sqrt(distance(got, want, nil) / energy(want.Values())); !(gap <= tolerance) {
		t.Errorf("%s: relative error %.3g, want at most %g", what, gap, tolerance)
	}
}

func orthonormal(t *testing.T, d Linear) {
	t.Helper()
	m, _ := d.Dims()
	near(t, "DᵀD", mat.Product(d.Dense().T(), d.Dense()), mat.Identity[float32](m), 1e-5)
}
