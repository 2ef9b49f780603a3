package svd

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/cstp/cstp/mat"
)

// testdata/peers/svd.py times the same rows in LAPACK, and gonum.sh in gonum.

func BenchmarkJacobi(b *testing.B) {
	b.Run("float32", benchmarkJacobi[float32])
	b.Run("float64", benchmarkJacobi[float64])
}

func benchmarkJacobi[T mat.Float](b *testing.B) {
	for _, shape := range [][2]int{{1000, 1000}, {4000, 784}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) {
			a := gaussian[T](1, shape[0], shape[1])
			for b.Loop() {
				must(Jacobi(b.Context(), a))
			}
		})
	}
}

// BenchmarkPolar runs on matrices from dictionary learning on MNIST:
//
//	python testdata/peers/svd.py matrices DIR
//	POLAR_MATRICES=DIR go test -run - -bench Polar ./svd
func BenchmarkPolar(b *testing.B) {
	dir := os.Getenv("POLAR_MATRICES")
	if dir == "" {
		b.Skip("POLAR_MATRICES is not set")
	}
	for _, shape := range [][2]int{{3000, 3000}, {4000, 784}} {
		name := fmt.Sprintf("%dx%d", shape[0], shape[1])
		pair := make([]float32, 2*shape[0]*shape[1])
		must(binary.Decode(must(os.ReadFile(filepath.Join(dir, name+".f32"))), binary.LittleEndian, pair))
		a, previous := mat.FromSlice(shape[0], shape[1], pair[:len(pair)/2]), mat.FromSlice(shape[0], shape[1], pair[len(pair)/2:])
		run := func(variant string, polar func() (*mat.Dense[float32], error)) {
			b.Run("float32/"+name+"/"+variant, func(b *testing.B) {
				var q *mat.Dense[float32]
				for b.Loop() {
					q = must(polar())
				}
				b.ReportMetric(distanceFromIdentity(mat.Product(q.T(), q))*1e6, "ppm-|QᵀQ−I|")
				h := mat.Product(wider(q).T(), wider(a))
				b.ReportMetric(gap(h, h.T().Clone())/frobenius(h)*1e6, "ppm-asymmetry")
			})
		}
		run("plain", func() (*mat.Dense[float32], error) { return Polar(b.Context(), a) })
		run("near", func() (*mat.Dense[float32], error) { return PolarNear(b.Context(), a, previous) })
	}
}

func BenchmarkBasis(b *testing.B) {
	b.Run("float32/orthonormal/3000x3000", func(b *testing.B) {
		a := gaussian[float32](1, 3000, 3000)
		for b.Loop() {
			must(Orthonormal(b.Context(), a))
		}
	})
	b.Run("float32/complete/4000x784", func(b *testing.B) {
		a := gaussian[float32](1, 4000, 784)
		for b.Loop() {
			must(Complete(b.Context(), a))
		}
	})
}
