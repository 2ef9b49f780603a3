package net

import (
	"math"
	"slices"

	"github.com/cstp/cstp/mat"
)

// softmax turns scores into probabilities, in place (eq. 2).
func softmax(scores []float32) {
	top, sum := slices.Max(scores), 0.0
	for i, v := range scores {
		// Below e⁻⁶⁰, a probability would soon be denormal, and those are slow.
		e := math.Exp(float64(max(v-top, -60)))
		scores[i], sum = float32(e), sum+e
	}
	mat.Scale(scores, float32(1/sum))
}

// residuals replaces each row of scores by target − softmax(scores), which is
// minus the gradient of the cross entropy. The target is the label, with a share
// smoothing of it spread over all classes. It returns how the scores did.
func residuals(scores *Matrix, label func(i int) int, smoothing float64) (s score) {
	for i := range scores.Rows() {
		p, class := scores.Row(i), label(i)
		softmax(p)
		s.Samples++
		s.Loss -= math.Log(float64(p[class]))
		if mat.ArgMax(p) != class {
			s.Errors++
		}
		for j := range p {
			p[j] = float32(smoothing)/float32(len(p)) - p[j]
		}
		p[class] += float32(1 - smoothing)
	}
	return s
}

// fitClassifier is eq. 3 and eq. 12: stochastic gradient descent on the last
// layer alone, with the paper's settings.
func (t *trainer) fitClassifier(pass int) error {
	const (
		epochs, momentum, weightDecay = 30, 0.9, 0.0005
		rateDecay, epochsPerDecay     = 0.9, 4
	)
	last := len(t.model.Layers) + 1
	h, err := t.activations(t.set, fold(t.model.Layers), last)
	if err != nil {
		return err
	}
	classifier := &Layer{W: Full{t.model.Classifier.Dense().Clone()}}
	w, velocity := classifier.Dense(), mat.New[float32](classifier.Dims())
	var result score
	for epoch := range epochs {
		t.report(PhaseClassifier, last, epoch, epochs)
		rate := t.Eta * math.Pow(rateDecay, float64(epoch/epochsPerDecay))
		order := newShuffle(h.Rows(), t.source(forOrder, pass*epochs+epoch))
		result = score{}
		for lo := 0; lo < h.Rows(); lo += t.Batch {
			if err := t.ctx.Err(); err != nil {
				return err
			}
			t.tmp.reset()
			x := t.tmp.matrix(min(t.Batch, h.Rows()-lo), h.Cols())
			x.EachRow(func(i int, row []float32) { copy(row, h.Row(order.at(lo+i))) })
			r, err := classifier.forward(&t.tmp, x)
			if err != nil {
				return diverged(inLayer(last-1, err))
			}
			result.add(residuals(r, func(i int) int { return t.set.Label(order.at(lo + i)) }, 0))
			mat.Scale(velocity.Values(), momentum)
			mat.Axpy(velocity.Values(), -weightDecay, w.Values())
			mat.MulAdd(velocity, 1/float32(x.Rows()), r.T(), x)
			mat.Axpy(w.Values(), float32(rate), velocity.Values())
		}
	}
	t.report(PhaseClassifier, last, epochs, epochs)
	t.model.Classifier, t.tally.Score = classifier, result
	return nil
}
