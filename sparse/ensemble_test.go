package sparse

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/cstp/cstp/mat"
)

var ensembles = map[string]func(*rand.Rand, int, int, float64) (*CSR[float64], error){
	"Gaussian": Gaussian[float64], "Regular": Regular[float64],
}

// Every place is filled as often as the density says, and norms are kept on average.
func TestEnsembleLaw(t *testing.T) {
	const rows, cols, draws = 10, 4, 10000
	x := mat.FromSlice(1, cols, []float64{0.5, -0.5, 0.5, 0.5})
	for name, ensemble := range ensembles {
		for _, density := range []float64{0.1, 0.7, 1} {
			rng, y := seeded(5), mat.New[float64](1, rows)
			var filled [rows][cols]float64
			energy := 0.0
			for range draws {
				w, err := ensemble(rng, rows, cols, density)
				if err != nil {
					t.Fatal(err)
				}
				valid(t, w).Project(y, x)
				energy += mat.Dot(y.Row(0), y.Row(0)) / draws
				for i := range rows {
					at, _ := w.Row(i)
					for _, j := range at {
						filled[i][j]++
					}
				}
			}
			if math.Abs(energy-1) > 0.04 {
				t.Errorf("%s, density %v: mean squared norm %v, want 1", name, density, energy)
			}
			for i, row := range filled {
				for j, count := range row {
					if math.Abs(count-draws*density) > 4.5*math.Sqrt(draws*density*(1-density)) {
						t.Errorf("%s, density %v: (%d, %d) was filled %v times in %d", name, density, i, j, count, draws)
					}
				}
			}
		}
	}
}

func TestRegularColumns(t *testing.T) {
	for density, want := range map[float64]int{1e-300: 1, 0.04: 2, 0.05: 3, 1: 50} {
		w, err := Regular[float32](seeded(6), 50, 30, density)
		if err != nil {
			t.Fatal(err)
		}
		columns := valid(t, w).Transpose()
		for j := range 30 {
			if got, _ := columns.Row(j); len(got) != want {
				t.Errorf("density %v: column %d has %d entries, want %d", density, j, len(got), want)
			}
		}
	}
}

// A matrix of 10¹⁰ places is drawn without visiting them, and again from its seed.
func TestEnsembleIsSparseAndSeeded(t *testing.T) {
	for name, ensemble := range ensembles {
		a, err := ensemble(seeded(7), 1e5, 1e5, 1e-5)
		b, _ := ensemble(seeded(7), 1e5, 1e5, 1e-5)
		if err != nil || !reflect.DeepEqual(a, b) || math.Abs(float64(a.NNZ())-1e5) > 1500 {
			t.Errorf("%s: error %v, two different draws or the wrong number of entries", name, err)
		}
	}
}

func TestEnsembleRefuses(t *testing.T) {
	for name, ensemble := range ensembles {
		for _, c := range [][3]float64{{3, 3, 0}, {3, 3, -1}, {3, 3, 1.01}, {3, 3, math.NaN()}, {0, 3, 1}, {3, -1, 1}, {1e6, 1e6, 0.5}} {
			if _, err := ensemble(seeded(8), int(c[0]), int(c[1]), c[2]); err == nil {
				t.Errorf("%s accepts rows, columns and density %v", name, c)
			}
		}
	}
}
