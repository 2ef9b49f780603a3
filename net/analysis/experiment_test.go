package analysis

import (
	"context"
	"errors"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

// counting returns n samples whose only feature counts up from first.
func counting(t *testing.T, first, n int) *data.Set {
	x, labels := mat.New[float32](n, 1), make([]int, n)
	for i := range n {
		x.Set(i, 0, float32(first+i))
		labels[i] = i % 2
	}
	set, err := data.New(x, labels)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestAnExperimentTrainsAndScoresOnTheRightSamples(t *testing.T) {
	for _, c := range []struct {
		validates   bool
		options     ExperimentOptions
		last, first float32 // of the samples for training, and for scoring
	}{
		{false, ExperimentOptions{}, 59, 100},
		{true, ExperimentOptions{}, 49, 100},
		{false, ExperimentOptions{Validate: true}, 49, 50},
		{true, ExperimentOptions{Validate: true}, 49, 50},
	} {
		spy := func(trial trial) (float64, error) {
			last, first := trial.train.Matrix(0, trial.train.Len()).At(trial.train.Len()-1, 0), trial.test.Matrix(0, 1).At(0, 0)
			if last != c.last || first != c.first {
				t.Errorf("%+v: training ends at %v, and scoring starts at %v", c, last, first)
			}
			return 7, nil
		}
		e := &Experiment{Rows: []ExperimentRow{{cells: []cell{spy}}}, validates: c.validates}
		if got, err := e.Measure(t.Context(), 0, 0, counting(t, 0, 60), counting(t, 100, 10), c.options); err != nil || got != 7 {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestEachColumnTrainsWhatItsNameSays(t *testing.T) {
	seen := errors.New("seen")
	ablated := func(noD, noF bool) func(net.Config) bool {
		return func(c net.Config) bool { return (c.Dictionary == net.DictionaryNone) == noD && c.NoThreshold == noF }
	}
	recipe := func(name string) func(net.Config) bool {
		return func(c net.Config) bool { return c.Recipe == name && c.Passes == 7 }
	}
	fits := map[string]func(net.Config) bool{
		"both": ablated(false, false), "no-D": ablated(true, false), "no-f": ablated(false, true), "neither": ablated(true, true),
		"default": recipe(""), "iterated": recipe("iterated"), "backprop": recipe("backprop"), "dtp": recipe("dtp"),
		"paper-recipe": func(c net.Config) bool { return c.Recipe == net.RecipePaper && c.Passes == 0 },
	}
	set := counting(t, 0, 60)
	for _, e := range Experiments()[2:] {
		for row, r := range e.Rows {
			for column, name := range e.Columns {
				o := ExperimentOptions{Seed: 9, Limit: 20, Shrink: 10, Passes: 7}
				o.Train = func(_ context.Context, set *data.Set, c net.Config) (*net.Model, error) {
					labelled := name != "paper-recipe" || c.Recovery == r.Variant
					if !fits[name](c) || !labelled || c.Seed != 9 || set.Len() != 20 || c.Layers[0] != r.Layers[0]/10 {
						t.Errorf("%s, %s: %d samples with %+v", r.Label(o), name, set.Len(), c)
					}
					return nil, seen
				}
				if _, err := e.Measure(t.Context(), row, column, set, set, o); err != seen {
					t.Errorf("%s, %s: %v", r.Label(o), name, err)
				}
			}
		}
	}
}
