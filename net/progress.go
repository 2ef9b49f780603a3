package net

import "slices"

// The phases that [Progress] names.
const (
	PhasePatches    = "patches"
	PhaseTrials     = "trials" // that choose the number of passes for a small set
	PhaseForward    = "forward"
	PhaseDictionary = "dictionary"
	PhaseClassifier = "classifier"
	PhaseRecovery   = "recovery"
	PhaseFit        = "fit"
	PhaseTraining   = "training" // all the batches of the iterated recipe
)

// Progress tells how far training is, or that a pass has ended.
type Progress struct {
	Phase       string
	Layer       int   // from 1, or 0 if the phase works on all layers
	Done, Total int   // in units of the phase's own
	Pass        *Pass // if not nil, the other fields are zero
}

// A Pass records one pass over the data.
type Pass struct {
	Number     int         `json:"number"` // from 1
	Loss       float64     `json:"loss"`   // mean cross entropy of the samples, as they were trained on
	Error      float64     `json:"error"`  // percent of those samples
	Validation *float64    `json:"validation_error,omitempty"`
	Layers     []LayerPass `json:"layers"`
}

// A LayerPass tells how a hidden layer met its target.
type LayerPass struct {
	// Loss is the local loss |target − output|² after the fit, as a share of
	// |target|². In the iterated recipe, both are differences from the activation.
	Loss float64 `json:"loss"`
	// Residual is |y − W·x|² as a share of |y|², where the layer's target x was
	// recovered from the y above. It is zero where eq. 6 gave the target directly.
	Residual float64 `json:"residual"`
}

// A tally sums up the pass under way.
type tally struct {
	Score          score
	Loss, Residual []share
}

type score struct {
	Samples, Errors int
	Loss            float64
}

type share struct{ Part, Whole float64 }

func newTally(layers int) tally {
	return tally{Loss: make([]share, layers), Residual: make([]share, layers)}
}

func (t tally) clone() tally { return tally{t.Score, slices.Clone(t.Loss), slices.Clone(t.Residual)} }

func (s *score) add(more score) {
	*s = score{s.Samples + more.Samples, s.Errors + more.Errors, s.Loss + more.Loss}
}

func (s *share) add(more share) { *s = share{s.Part + more.Part, s.Whole + more.Whole} }

func (c *Config) report(phase string, layer, done, total int) {
	if c.Progress != nil {
		c.Progress(Progress{Phase: phase, Layer: layer, Done: done, Total: total})
	}
}

// endPass turns the tally into a line of the history. layers are the hidden ones as they stand.
func (t *trainer) endPass(layers []*Layer) error {
	return t.step(func() error {
		s := t.tally.Score
		pass := Pass{Number: len(t.model.History) + 1, Loss: s.Loss / float64(s.Samples), Error: 100 * float64(s.Errors) / float64(s.Samples)}
		for l, loss := range t.tally.Loss {
			residual := t.tally.Residual[l]
			pass.Layers = append(pass.Layers, LayerPass{ratio(loss.Part, loss.Whole), ratio(residual.Part, residual.Whole)})
		}
		if t.Validation != nil {

			snapshot := &Model{Schema: t.model.Schema, Scaling: t.model.Scaling, Layers: layers, Classifier: t.model.Classifier}
			e, err := snapshot.Evaluate(t.ctx, t.Validation)
			if err != nil {
				return err
			}
			pass.Validation = &e.Error
		}
		t.model.History, t.tally = append(t.model.History, pass), newTally(len(t.Layers))
		if t.Progress != nil {
			t.Progress(Progress{Pass: &pass})
		}
		return nil
	})
}
