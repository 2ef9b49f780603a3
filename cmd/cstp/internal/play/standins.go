package play

import (
	"math/rand/v2"
	"slices"

	"github.com/cstp/cstp/cmd/cstp/internal/sample"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// BuiltIn is the source of the digits inside the program.
const BuiltIn = "The samples are the built-in digits. " + sample.Credit

// StandIns returns samples for a model whose own data is not at hand, and their
// source: the built-in digits if it reads such images, and otherwise random ones.
func StandIns(m *net.Model) (prior, samples *data.Set, source string, err error) {
	if prior, samples, err = sample.MNIST(); err != nil {
		return nil, nil, "", err
	}
	if digits := prior.Schema(); m.Schema.Shape == digits.Shape && m.Schema.Pixels == digits.Pixels {
		return prior, samples, BuiltIn, nil
	}
	n := min(2000, max(40, (1<<24)/m.Schema.Features))
	x, rng := mat.New[float32](n, m.Schema.Features), rand.New(rand.NewPCG(0, 0))
	for i := range n {
		invent(m, x.Row(i), rng)
	}
	set, err := data.New(x, slices.Repeat([]string{"random"}, n))
	if err != nil {
		return nil, nil, "", err
	}
	prior, samples = set.Split(0.5, 0)
	return prior, samples, "The samples are random numbers, of about the size that the model expects.", nil
}

func invent(m *net.Model, x []float32, rng *rand.Rand) {
	for j := range x {
		x[j] = float32(rng.NormFloat64())
	}
	if m.Patch == nil {
		m.Scaling.Undo(x)
	} else {
		for j, v := range x {
			x[j] = m.Patch.Offset + v/m.Patch.Gain
		}
	}
	black, white := m.Schema.PixelRange()
	for j := range x {
		x[j] = min(max(x[j], black), white)
	}
}
