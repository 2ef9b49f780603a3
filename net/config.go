package net

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cstp/cstp/data"
)

// The values of Config's named settings.
const (
	RecipeIterated = "iterated" // batch by batch, with difference targets
	RecipePaper    = "paper"    // Algorithm 1 as published

	RecoverySupport   = "support"   // damped least squares on the forward support
	RecoveryTranspose = "transpose" // only its first step: the direction of backpropagation
	RecoveryOMP       = "omp"       // exact orthogonal matching pursuit
	RecoveryHTP       = "htp"       // hard thresholding pursuit
	RecoveryIHT       = "iht"       // iterative hard thresholding
	RecoveryCustom    = "custom"    // Config.Method

	DictionaryLearned = "learned" // by Algorithm 2
	DictionaryDCT     = "dct"     // a fixed fast transform
	DictionaryNone    = "none"

	StartDCT      = "dct"
	StartIdentity = "identity"
	StartRandom   = "random"

	UpdateRidge      = "ridge"      // eq. 13
	UpdateProcrustes = "procrustes" // eq. 9 and 10

	ScaleGlobal  = "global"  // centre each feature, and divide all by one deviation
	ScaleColumns = "columns" // centre each feature, and divide it by its own deviation
	ScaleQuarter = "quarter" // a quarter of ScaleGlobal: about what pixels from 0 to 1 have
)

// Off switches off Dropout, Noise or Smoothing, for which zero means the default.
const Off = -1

// Limits on a network, set well above real use.
const (
	MaxLayers = 64
	MaxWidth  = 1 << 16
	MaxBatch  = 1 << 13
	MaxPasses = 100_000
)

// Config holds the settings of [Train]. A zero field takes its default, which
// follows from the recipe and the data's size and shape; [Model.Config] has the
// values that were used. docs/training.md lists the defaults.
type Config struct {
	Recipe string `json:"recipe,omitempty"`
	Layers []int  `json:"layers,omitempty"` // hidden widths
	Passes int    `json:"passes,omitempty"` // over the data
	Seed   uint64 `json:"seed"`

	Density     []float64 `json:"density,omitempty"` // share of W that is stored: one value, or one for each layer
	K           []int     `json:"k,omitempty"`       // entries that f keeps: one value, or one for each layer
	NoThreshold bool      `json:"no_threshold,omitempty"`
	Scaling     string    `json:"scaling,omitempty"`

	Patches   int  `json:"patches,omitempty"` // atoms of a patch layer in front; without Layers, a ridge classifier follows
	PatchSize int  `json:"patch_size,omitempty"`
	PatchGrid int  `json:"patch_grid,omitempty"` // pooling cells along each side
	Flips     bool `json:"flips,omitempty"`      // also train a patch model on mirrored images
	Shifts    bool `json:"shifts,omitempty"`     // also train a patch model on slightly moved images

	Dictionary string `json:"dictionary,omitempty"`
	Start      string `json:"start,omitempty"`  // Algorithm 2's first dictionary
	Rounds     int    `json:"rounds,omitempty"` // of Algorithm 2
	Update     string `json:"update,omitempty"` // of a learned D, in the paper recipe's last pass

	Recovery string  `json:"recovery,omitempty"`
	Atoms    float64 `json:"atoms,omitempty"` // that a pursuit recovers, as a share of the width
	Steps    int     `json:"steps,omitempty"` // of the support, htp and iht recoveries
	Mu       float64 `json:"mu,omitempty"`    // damping of the support recovery

	Beta      float64 `json:"beta,omitempty"`   // how far a hidden layer's target lies from its activation
	Eta       float64 `json:"eta,omitempty"`    // the classifier's step
	Lambda    float64 `json:"lambda,omitempty"` // ridge weight, in units of the Gram matrix's mean diagonal
	Batch     int     `json:"batch,omitempty"`
	Dropout   float64 `json:"dropout,omitempty"`   // share of the inputs dropped, in the iterated recipe
	Noise     float64 `json:"noise,omitempty"`     // deviation of the noise added to the scaled inputs, in the iterated recipe
	Smoothing float64 `json:"smoothing,omitempty"` // of the labels, in the iterated recipe

	// Method, if not nil, is a recovery of your own.
	Method RecoveryMethod `json:"-"`
	// Validation, if not nil, is scored after each pass. It does not affect the weights.
	Validation *data.Set `json:"-"`
	// Progress, if not nil, is called often, on the goroutine that called Train.
	Progress func(Progress) `json:"-"`
	// Checkpoint, if not empty, is a file that Train rewrites about twice a minute
	// and when it is cancelled. Remove it once the model is saved.
	Checkpoint string `json:"-"`
	// Resume goes on from Checkpoint, to the same bytes as an unbroken run.
	// It fails if the data or the settings have changed.
	Resume bool `json:"-"`
	// MaxMemory is the number of bytes that training may need. The default is the machine's.
	MaxMemory int64 `json:"-"`

	rule    Rule         // of TrainByRule
	encoder *Autoencoder // of its TrainClassifier
}

// ErrSetting is wrapped by every error that an impossible Config causes.
var ErrSetting = errors.New("impossible setting")

// Check reports the first setting that no data could make possible.
func (c *Config) Check() error {
	checks := []error{
		oneOf("recipe", c.Recipe, RecipeIterated, RecipePaper),
		oneOf("dictionary", c.Dictionary, DictionaryLearned, DictionaryDCT, DictionaryNone),
		oneOf("start", c.Start, StartDCT, StartIdentity, StartRandom),
		oneOf("update", c.Update, UpdateRidge, UpdateProcrustes),
		oneOf("scaling", c.Scaling, ScaleGlobal, ScaleColumns, ScaleQuarter),
		within("the number of layers", len(c.Layers), 0, MaxLayers),
		within("passes", c.Passes, 0, MaxPasses),
		within("patches", c.Patches, 0, MaxWidth),
		within("rounds", c.Rounds, 0, 1000),
		within("steps", c.Steps, 0, 1000),
		within("batch", c.Batch, 0, MaxBatch),
		within("atoms", c.Atoms, 0, 1),
		within("mu", c.Mu, 0, 1e6),
		within("beta", c.Beta, 0, 1e6),
		within("eta", c.Eta, 0, 1e6),
		within("lambda", c.Lambda, 0, 1e6),
	}
	if c.Method == nil {
		checks = append(checks, oneOf("recovery", c.Recovery, RecoverySupport, RecoveryTranspose, RecoveryOMP, RecoveryHTP, RecoveryIHT))
	}
	if c.Dropout != Off {
		checks = append(checks, within("dropout", c.Dropout, 0, 0.95))
	}
	if c.Noise != Off {
		checks = append(checks, within("noise", c.Noise, 0, 100))
	}
	if c.Smoothing != Off {
		checks = append(checks, within("smoothing", c.Smoothing, 0, 0.95))
	}
	for _, width := range c.Layers {
		checks = append(checks, within("a layer's width", width, 1, MaxWidth))
	}
	for _, k := range c.K {
		checks = append(checks, within("k", k, 1, MaxWidth))
	}
	for _, density := range c.Density {
		checks = append(checks, require(density > 0 && density <= 1, "density must be above 0 and at most 1, not %v", density))
	}
	patchOnly := c.Flips || c.Shifts || c.PatchSize != 0 || c.PatchGrid != 0
	checks = append(checks,
		require(c.Patches > 0 || !patchOnly, "flips, shifts, patch size and grid need a patch layer"),
		require(len(c.K) == 0 || !c.NoThreshold, "k needs a threshold"),
		require(c.Recipe != RecipePaper || max(c.Dropout, c.Noise, c.Smoothing) <= 0, "the paper recipe has no dropout, noise or smoothing"),
		require(c.Checkpoint != "" || !c.Resume, "resuming needs a checkpoint file"))
	return firstError(checks)
}

// checkShape checks the settings that go with the layers, once those are known.
func (c *Config) checkShape() error {
	n := len(c.Layers)
	checks := []error{
		require(len(c.Density) == n, "%d densities for %d layers", len(c.Density), n),
		require(len(c.K) == n || c.NoThreshold, "%d values of k for %d layers", len(c.K), n),
	}
	for l, k := range c.K[:min(n, len(c.K))] {
		checks = append(checks, require(k <= c.Layers[l], "k = %d in layer %d, which has only %d units", k, l+1, c.Layers[l]))
	}
	return firstError(checks)
}

func firstError(checks []error) error {
	for _, err := range checks {
		if err != nil {
			return fmt.Errorf("%w: %w", ErrSetting, err)
		}
	}
	return nil
}

func require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func oneOf(name, value string, allowed ...string) error {
	return require(value == "" || slices.Contains(allowed, value), "%s must be one of %s, not %q", name, strings.Join(allowed, ", "), value)
}

func within[N int | float64](name string, value, least, most N) error {
	return require(value >= least && value <= most, "%s must be from %v to %v, not %v", name, least, most, value)
}
