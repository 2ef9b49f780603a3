package sparse

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/cstp/cstp/mat"
)

// Gaussian draws a rows×cols projection from the γ-sparsified Gaussian
// ensemble (Matsumoto et al. 2016, eq. 1): each entry is Gaussian with
// probability γ = density, and otherwise zero. The variance is 1/(γ·rows), so
// that |Wx|² = |x|² in expectation; multiply by √rows for the paper's 1/γ,
// which [Problem] assumes. The time is proportional to the entries drawn.
func Gaussian[T mat.Float](rng *rand.Rand, rows, cols int, density float64) (*CSR[T], error) {
	if err := checkEnsemble(rows, cols, density); err != nil {
		return nil, err
	}
	deviation := 1 / math.Sqrt(density*float64(rows))
	// The run of zeros before an entry is geometric: P(run ≥ n) = (1−γ)ⁿ.
	rate := -math.Log1p(-density)
	zeros := func() float64 { return math.Floor(rng.ExpFloat64() / rate) }
	w := empty[T](cols, 0)
	for range rows {
		for j := zeros(); j < float64(cols); j += 1 + zeros() {
			w.add(int(j), T(deviation*rng.NormFloat64()))
		}
		w.endRow()
	}
	return w, nil
}

// Regular is like [Gaussian], but every column has exactly
// d = max(1, round(density·rows)) entries, so that no input is lost.
// Their variance is 1/d.
func Regular[T mat.Float](rng *rand.Rand, rows, cols int, density float64) (*CSR[T], error) {
	if err := checkEnsemble(rows, cols, density); err != nil {
		return nil, err
	}
	d := max(1, int(math.Round(density*float64(rows))))
	deviation := 1 / math.Sqrt(float64(d))
	deck := make([]int, rows)
	for i := range deck {
		deck[i] = i
	}
	// Each column is the first d cards of a partial shuffle. They come in no
	// order, and Transpose sorts them.
	columns := empty[T](rows, d*cols)
	for range cols {
		for e := range d {
			pick := e + rng.IntN(rows-e)
			deck[e], deck[pick] = deck[pick], deck[e]
			columns.add(deck[e], T(deviation*rng.NormFloat64()))
		}
		columns.endRow()
	}
	return columns.Transpose(), nil
}

// maxEntries bounds the expected size of a random projection.
const maxEntries = 1 << 30

func checkEnsemble(rows, cols int, density float64) error {
	if err := checkDensity(density); err != nil {
		return err
	}
	if rows < 1 || cols < 1 || max(density*float64(rows), 1)*float64(cols) > maxEntries || rows > maxEntries {
		return fmt.Errorf("sparse: a %d×%d projection of density %v is empty or exceeds %d entries", rows, cols, density, maxEntries)
	}
	return nil
}

func checkDensity(density float64) error {
	if !(density > 0 && density <= 1) {
		return fmt.Errorf("sparse: density %v is outside (0, 1]", density)
	}
	return nil
}
