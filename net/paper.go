package net

import (
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/sparse"
)

// paper is Algorithm 1, on all the samples at once.
func (t *trainer) paper() error {
	if err := t.initialise(); err != nil {
		return err
	}
	for pass := 1; pass <= t.Passes; pass++ {
		if err := t.propagateTargets(); err != nil {
			return err
		}
		// A later pass needs eq. 5, and so an orthonormal D.
		orthonormal := pass < t.Passes || t.Update == UpdateProcrustes
		if err := t.step(func() error { return t.fitLayers(orthonormal) }); err != nil {
			return err
		}
		if err := t.step(func() error { return t.fitClassifier(pass) }); err != nil { // eq. 12
			return err
		}
		if err := t.endPass(t.model.Layers); err != nil {
			return err
		}
	}
	return nil
}

// initialise is phase 1: the projections stay random, each dictionary is
// learned from its layer's input, and the classifier is trained on top.
func (t *trainer) initialise() error {
	if err := t.learnDictionaries(t.set); err != nil {
		return err
	}
	return t.step(func() error { return t.fitClassifier(0) }) // eq. 3
}

// propagateTargets is phase 2. It keeps the recovered targets, which are sparse;
// the top layer's are dense, and cheap to compute again.
func (t *trainer) propagateTargets() error {
	layers, solvers := t.model.Layers, make([]Solver, len(t.model.Layers))
	if len(layers) < 2 {
		return nil
	}
	network := t.model.fold()
	return t.eachBlock(t.set, PhaseRecovery, 0, func(lo, hi int) error {
		return t.step(func() error {
			h, target, err := t.topTarget(network, lo, hi)
			if err != nil {
				return err
			}
			codes, tally := make([]*sparse.CSR[float32], len(layers)-1), t.tally.clone()
			for l := len(layers) - 1; l > 0; l-- {
				w := layers[l].W
				if solvers[l] == nil {
					if solvers[l], err = t.recovery(t.ctx, w); err != nil {
						return inLayer(l, err)
					}
				}
				p := Problem{Targets: layers[l].undoDictionary(target), Below: h[l], K: t.atoms(h[l].Cols())} // eq. 5
				if target, err = solvers[l](t.ctx, p); err != nil {                                           // eq. 4
					return inLayer(l, err)
				}
				codes[l-1] = sparse.FromDense(target)
				tally.Residual[l-1].add(p.residual(w, target))
			}
			t.codes, t.tally = append(t.codes, codes...), tally
			return nil
		})
	})
}

// topTarget runs samples lo to hi forward, and returns their activations and
// the target of the last hidden layer (eq. 6).
func (t *trainer) topTarget(network []*Layer, lo, hi int) (h []*Matrix, target *Matrix, err error) {
	if h, err = forwardAll(&t.tmp, network, t.inputs(t.set, lo, hi)); err != nil {
		return nil, nil, err
	}
	top := len(network) - 1
	residual := h[top+1]
	residuals(residual, func(i int) int { return t.set.Label(lo + i) }, 0)
	target = t.tmp.backProject(t.model.Classifier, residual) // −∂loss/∂h
	mat.Scale(target.Values(), float32(t.Beta))
	mat.Axpy(target.Values(), 1, h[top].Values())
	return h, target, nil
}

// fitLayers is phase 3: from the first layer up, each is fitted to its target,
// given the output of the layers that are already refitted.
func (t *trainer) fitLayers(orthonormal bool) error {
	before, hidden := t.model.fold(), len(t.model.Layers)
	layers, tally := slices.Clone(t.model.Layers), t.tally.clone()
	for l, old := range t.model.Layers {
		below, sums := fold(layers[:l]), newMoments(old)
		err := t.eachBlock(t.set, PhaseFit, l+1, func(lo, hi int) error {
			h, err := forwardAll(&t.tmp, below, t.inputs(t.set, lo, hi))
			if err != nil {
				return err
			}
			var target *Matrix
			if l < hidden-1 {
				target = t.codes[lo/blockRows*(hidden-1)+l].Dense()
			} else if _, target, err = t.topTarget(before, lo, hi); err != nil {
				return err
			}
			sums.add(h[l], target)
			return nil
		})
		if err != nil {
			return err
		}
		if layers[l], err = sums.fit(t.ctx, old, t.Lambda, orthonormal); err != nil {
			return inLayer(l, err)
		}
		tally.Loss[l].add(sums.loss(layers[l]))
	}
	t.model.Layers, t.codes, t.tally = layers, nil, tally
	return nil
}
