package net

// Behind a patch layer, one ridge regression onto the classes' indicators is a
// good classifier, and has a closed form. A tenth of the images is held back at
// first, to choose λ and to scale the scores into probabilities; then it joins
// the rest for the final fit.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
)

const (
	heldShare, mostHeld = 0.1, 5000
	probeSamples        = 1000 // images that measure the scaling and the training error

	// The search for λ starts here, and takes at most so many steps of this factor.
	firstLambda, lambdaSteps, lambdaFactor = 0.01, 5, 4
)

// checkRidge refuses settings that the ridge classifier would have to ignore.
func (c *Config) checkRidge(set *data.Set) error {
	rest := c.settings()
	rest.Layers, rest.Seed, rest.Scaling, rest.Lambda = nil, 0, "", 0
	rest.Patches, rest.PatchSize, rest.PatchGrid, rest.Flips, rest.Shifts = 0, 0, 0, false, false
	// A default may be spelled out.
	if len(c.Layers) == 0 && (c.Method != nil || sameSettings(rest.withDefaults(set), Config{}.withDefaults(set)) != nil) {
		return fmt.Errorf("%w: patches without layers train a ridge classifier, whose only settings are lambda and scaling", ErrSetting)
	}
	return nil
}

func (t *patchTrainer) ridgeClassifier(set *data.Set) (*Model, error) {
	rest, held := set.Split(min(heldShare, mostHeld/float64(set.Len())), t.Seed)
	probe, rows := set.Sample(probeSamples, t.Seed), t.copies()*set.Len()
	t.total, t.Scaling = probe.Len()+rows, cmp.Or(t.Scaling, ScaleColumns)
	if err := t.checkMemory(regressionBytes(rows, t.layer.Features(), len(set.Classes()))); err != nil {
		return nil, err
	}
	probe, err := t.featureSet(probe, 1)
	if err != nil {
		return nil, err
	}
	scaling, err := t.featureScaling(probe)
	if err != nil {
		return nil, err
	}
	r := newRegression(rows, scaling, len(set.Classes()))
	if err := t.eachFeatures(rest, t.copies(), r.add); err != nil {
		return nil, err
	}
	judge := probe // if no image can be spared
	if held.Len() > 0 {
		if judge, err = t.featureSet(held, t.copies()); err != nil {
			return nil, err
		}
	}
	best, err := t.chooseLambda(r, judge)
	if err != nil {
		return nil, err
	}
	for lo := 0; lo < t.copies()*held.Len() && t.ctx.Err() == nil; lo += blockRows {
		r.add(labelled(judge, lo, min(judge.Len(), lo+blockRows)))
	}
	classifier, lambda, err := r.solve(t.ctx, best.lambda, t.Lambda == 0)
	if err != nil {
		return nil, err
	}
	t.report(PhaseClassifier, 0, lambdaSteps+3, lambdaSteps+3)
	mat.Scale(weights(classifier.W), best.sharpness)
	mat.Scale(classifier.Bias, best.sharpness)
	t.Recipe, t.Lambda = "", lambda // no recipe ran
	model := &Model{Config: t.settings(), Schema: set.Schema(), Patch: t.layer, Scaling: scaling, Classifier: classifier}
	return model, t.recordPass(model, probe)
}

// featureScaling keeps a feature that the probe hardly lit from being blown up.
func (t *patchTrainer) featureScaling(probe *data.Set) (Scaling, error) {
	s, err := FitScaling(t.ctx, probe, t.Scaling)
	global, globalErr := FitScaling(t.ctx, probe, ScaleGlobal)
	if err := cmp.Or(err, globalErr); err != nil {
		return s, err
	}
	most := 8 * global.Scale[0]
	if most == 0 {
		return s, errors.New("every image has the same features: there is nothing to learn from")
	}
	for i, v := range s.Scale {
		s.Scale[i] = min(cmp.Or(v, most), most)
	}
	return s, nil
}

// recordPass gives the model its one line of history.
func (t *patchTrainer) recordPass(m *Model, probe *data.Set) error {
	behind := &Model{Schema: probe.Schema(), Scaling: m.Scaling, Classifier: m.Classifier}
	e, err := behind.Evaluate(t.ctx, probe)
	if err != nil {
		return err
	}
	pass := Pass{Number: 1, Loss: e.Loss, Error: e.Error}
	if t.Validation != nil {
		if e, err = m.Evaluate(t.ctx, t.Validation); err != nil {
			return err
		}
		pass.Validation = &e.Error
	}
	m.History = []Pass{pass}
	if t.Progress != nil {
		t.Progress(Progress{Pass: &pass})
	}
	return nil
}

// A trial is how one λ did on the held-back images.
type trial struct {
	lambda    float64
	sharpness float32 // the factor that calibrates the scores: one over the temperature
	loss      float64 // cross entropy, which is less noisy than a count of errors
}

// chooseLambda walks downhill from the first λ, unless the settings give one.
func (t *patchTrainer) chooseLambda(r *regression, held *data.Set) (trial, error) {
	x, labels := labelled(held, 0, held.Len())
	x.EachRow(func(_ int, row []float32) { r.scaling.Apply(row) })
	tried := 0
	try := func(lambda float64) (trial, error) {
		t.report(PhaseClassifier, 0, tried, lambdaSteps+3)
		tried++
		classifier, lambda, err := r.solve(t.ctx, lambda, t.Lambda == 0)
		if err != nil {
			return trial{}, err
		}
		scores, err := classifier.forward(new(arena), x)
		if err != nil {
			return trial{}, err
		}
		sharpness, loss := calibrate(t.ctx, scores, labels)
		return trial{lambda, sharpness, loss}, t.ctx.Err()
	}
	best, err := try(cmp.Or(t.Lambda, firstLambda))
	if err != nil || t.Lambda != 0 {
		return best, err
	}
	for _, factor := range []float64{1.0 / lambdaFactor, lambdaFactor} {
		start := best
		for range lambdaSteps {
			next, err := try(best.lambda * factor)
			if err != nil {
				return best, err
			}
			if next.loss >= best.loss {
				break
			}
			best = next
		}
		if best != start {
			break
		}
	}
	return best, nil
}

// calibrate returns the a for which softmax(a·scores) best fits the labels, and
// that cross entropy. It is convex in a, so its slope is bisected. The labels are
// smoothed by Laplace's rule, or a few that are all right would ask for certainty.
func calibrate(ctx context.Context, scores *Matrix, labels []int) (a float32, loss float64) {
	r := mat.New[float32](scores.Dims())
	for lo, hi := -4.0, 10.0; hi-lo > 0.002 && ctx.Err() == nil; { // bounds on log₂ a
		mid := (lo + hi) / 2
		a = float32(math.Exp2(mid))
		mat.Copy(r, scores)
		mat.Scale(r.Values(), a)
		loss = residuals(r, func(i int) int { return labels[i] }, 1/float64(len(labels)+2)).Loss
		if mat.Dot(r.Values(), scores.Values()) > 0 {
			lo = mid
		} else {
			hi = mid
		}
	}
	return a, loss
}

// labelled returns a copy of samples lo to hi, and their classes.
func labelled(set *data.Set, lo, hi int) (*Matrix, []int) {
	labels := make([]int, hi-lo)
	for i := range labels {
		labels[i] = set.Label(lo + i)
	}
	return set.Matrix(lo, hi), labels
}
