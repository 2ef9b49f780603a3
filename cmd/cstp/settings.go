package main

import "github.com/cstp/cstp/net"

const recipeNames = "iterated, paper, backprop or dtp"

// settingFlags defines a flag for each setting of the method. Call the result
// after parsing.
func settingFlags(c *call, s *net.Config) (finish func() error) {
	f := c.flags
	f.StringVar(&s.Recipe, "recipe", net.RecipeIterated, "`name`: "+recipeNames)
	listFlag(c, &s.Layers, "layers", "hidden `widths`, such as 2000,1000")
	f.IntVar(&s.Passes, "passes", 0, "`number` of passes over the data")
	f.Uint64Var(&s.Seed, "seed", 0, "`number` that fixes every random choice")
	f.StringVar(&s.Recovery, "recovery", "", "`method` for targets: support, transpose, omp, htp or iht")
	listFlag(c, &s.Density, "density", "`share` of W that is not zero, for all layers or for each")
	f.StringVar(&s.Dictionary, "dictionary", net.DictionaryLearned, "`kind` of D: learned, dct or none")

	f.IntVar(&s.Patches, "patches", 0, "put a patch layer with this `number` of atoms in front")
	f.IntVar(&s.PatchSize, "patch-size", 0, "side of a patch, in `pixels`")
	f.IntVar(&s.PatchGrid, "patch-grid", 0, "`number` of pooling cells along each side")
	f.BoolVar(&s.Flips, "flips", false, "augment a patch model with mirrored images")
	f.BoolVar(&s.Shifts, "shifts", false, "augment a patch model with slightly moved images")

	listFlag(c, &s.K, "k", "`number` of entries that the threshold keeps, for all layers or for each")
	f.BoolVar(&s.NoThreshold, "no-threshold", false, "leave out the threshold, which makes the network linear")
	f.StringVar(&s.Scaling, "scaling", "", "`rule` for inputs: global, columns or quarter")
	f.StringVar(&s.Start, "start", net.StartDCT, "`dictionary` that Algorithm 2 starts from: dct, identity or random")
	f.IntVar(&s.Rounds, "rounds", 0, "`number` of rounds of Algorithm 2")
	f.StringVar(&s.Update, "update", net.UpdateRidge, "`rule` for the paper recipe's last D: ridge or procrustes")
	f.Float64Var(&s.Atoms, "atoms", 0, "`share` of a layer's width that omp, htp and iht recover")
	f.IntVar(&s.Steps, "steps", 0, "`number` of steps of the support, htp and iht recoveries")
	f.Float64Var(&s.Mu, "mu", 0, "`damping` of the support recovery")
	f.Float64Var(&s.Beta, "beta", 0, "`step` from a hidden activation to its target")
	f.Float64Var(&s.Eta, "eta", 0, "`step` of the classifier, or of a baseline's optimiser")
	f.Float64Var(&s.Lambda, "lambda", 0, "ridge `weight`, relative to the inputs' mean square")
	f.IntVar(&s.Batch, "batch", 0, "`number` of samples in a batch")
	f.Float64Var(&s.Dropout, "dropout", 0, "`share` of inputs dropped in training")
	f.Float64Var(&s.Noise, "noise", 0, "`deviation` of the Gaussian noise added to the scaled inputs in training")
	f.Float64Var(&s.Smoothing, "smoothing", 0, "`share` of a label that is spread over all classes")

	// To the library, zero is the default. To someone who types it, it is zero.
	return func() error {
		for name, value := range map[string]*float64{"dropout": &s.Dropout, "noise": &s.Noise, "smoothing": &s.Smoothing} {
			if c.given(name) && *value == 0 {
				*value = net.Off
			}
		}
		for name, value := range map[string]*string{"dictionary": &s.Dictionary, "start": &s.Start, "update": &s.Update} {
			if !c.given(name) { // the default is only for help to show: not every recipe has these
				*value = ""
			}
		}
		for _, name := range []string{"passes", "rounds", "atoms", "steps", "mu", "beta", "eta", "lambda", "batch", "patch-size", "patch-grid"} {
			if c.given(name) && f.Lookup(name).Value.String() == "0" {
				return usagef("-%s must be above 0", name)
			}
		}
		return nil
	}
}
