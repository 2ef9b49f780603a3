package analysis

import (
	"fmt"
	"slices"

	"github.com/cstp/cstp/net"
)

// Experiments returns the tables of the sparse-matrix paper (Matsumoto et al.),
// and then those of the CSTP paper (Lu et al.).
func Experiments() []*Experiment {
	return []*Experiment{autoencoderTable(), sparseTable(), networkTable(), baselineTable(), ablationTable()}
}

func autoencoderTable() *Experiment {
	const white = 255 // the paper's pixels run from 0 to 1
	return &Experiment{
		Name: "autoencoder", Title: "Table 1 of the sparse-matrix paper: the autoencoder's mean squared error",
		Format: "%.2e", Columns: []string{"ours"}, Seeds: []uint64{0}, validates: true,
		Note: "d is the mean number of entries in a row of the encoder. Pixels run from 0 to 1.",
		Rows: sparseRows([]string{"5.29e-04", "5.12e-04", "4.95e-04", "5.19e-04", "5.88e-04"}, func(t trial, _ float64, a *net.Autoencoder) (float64, error) {
			mse, err := a.MeanSquaredError(t.ctx, t.test)
			return mse / white / white, err
		}),
	}
}

func sparseTable() *Experiment {
	// Chosen on the validation part. A thinner row fits less of each target, so it
	// takes longer steps, and more of them.
	settings := map[float64]net.Config{
		784: {Passes: 20, Noise: 0.7},
		256: {Passes: 12, Beta: 0.7, Eta: 1.5, Lambda: 1},
		128: {Passes: 18, Beta: 1, Eta: 1.5, Lambda: 0.5},
		64:  {Passes: 36, Beta: 1, Eta: 1.5, Lambda: 0.5, Noise: 0.5},
		32:  {Passes: 40, Beta: 1.5, Eta: 2, Lambda: 0.3, Batch: 256, Smoothing: 0.03},
	}
	return &Experiment{
		Name: "sparse", Title: "Table 2 of the sparse-matrix paper: accuracy in percent",
		Format: "%.2f", Columns: []string{"ours"}, Seeds: []uint64{0, 1, 2}, validates: true,
		Note: "The hidden layer starts as the encoder, and the iterated recipe trains it on its pattern.",
		Rows: sparseRows([]string{"98.38", "98.34", "98.13", "98.17", "97.9"}, func(t trial, d float64, a *net.Autoencoder) (float64, error) {
			percent, err := t.score(a.TrainClassifier(t.ctx, t.train, t.configure(settings[d])))
			return 100 - percent, err
		}),
	}
}

// sparseRows measures an autoencoder for each d. The paper's text has γ = d/m,
// but its tables have γ = d/784, and these follow the tables.
func sparseRows(paper []string, measure func(t trial, d float64, a *net.Autoencoder) (float64, error)) (rows []ExperimentRow) {
	for i, d := range []float64{784, 256, 128, 64, 32} {
		rows = append(rows, ExperimentRow{mnist, []int{500}, fmt.Sprint("d = ", d), paper[i], []cell{func(t trial) (float64, error) {
			a, err := net.TrainAutoencoder(t.ctx, t.train, net.AutoencoderConfig{Width: t.layers[0], Density: d / 784, Seed: t.Seed})
			if err != nil {
				return 0, err
			}
			return measure(t, d, a)
		}}})
	}
	return rows
}

func networkTable() *Experiment {
	row := func(set Benchmark, first, second int, recovery, paper string) ExperimentRow {
		cells := []cell{errorOf(net.Config{Recipe: net.RecipePaper, Recovery: recovery}), errorOf(net.Config{})}
		return ExperimentRow{set, []int{first, second}, recovery, paper, cells}
	}
	return &Experiment{
		Name: "networks", Title: "Table I of the CSTP paper: error in percent",
		Format: "%.2f", Columns: []string{"paper-recipe", "default"}, Seeds: []uint64{0},
		Note: "The paper recipe recovers by exact OMP in rows marked omp, and by the fast iterative hard\nthresholding in rows marked iht. The default recipe always uses its own recovery.",
		Rows: []ExperimentRow{
			row(mnist, 4000, 3000, net.RecoveryOMP, "1.72"),
			row(mnist, 3500, 2500, net.RecoveryIHT, "1.79"),
			row(mnist, 2000, 1000, net.RecoveryOMP, "2.86"),
			row(cifar10, 4000, 3000, net.RecoveryIHT, "47.48"),
			row(cifar10, 2500, 1500, net.RecoveryIHT, "47.76"),
			row(cifar10, 2000, 1000, net.RecoveryOMP, "48.87"),
		},
	}
}

func baselineTable() *Experiment {
	// Adam's steps were chosen for each network, on the validation part.
	row := func(set Benchmark, depth, width int, backpropStep, dtpStep float64, paper string) ExperimentRow {
		return ExperimentRow{set, slices.Repeat([]int{width}, depth), "", paper, []cell{
			errorOf(net.Config{Recipe: net.RecipeIterated}),
			errorOf(net.Config{Recipe: "backprop", Eta: backpropStep}),
			errorOf(net.Config{Recipe: "dtp", Eta: dtpStep}),
		}}
	}
	return &Experiment{
		Name: "baselines", Title: "The CSTP paper's comparison with its baselines: error in percent",
		Format: "%.2f", Columns: []string{net.RecipeIterated, "backprop", "dtp"}, Seeds: []uint64{0},
		Note: "All three recipes get the same passes, batches, dropout and label smoothing.",
		Rows: []ExperimentRow{
			row(mnist, 7, 240, 3e-3, 1e-3, "1.94 (DTP)"),
			row(cifar10, 3, 1000, 3e-4, 1e-3, "49.29 (DTP)"),
		},
	}
}

func ablationTable() *Experiment {
	const onMNIST, onCIFAR = "no-f +0.1, neither +0.7", "no-f +0.3, neither +1.2"
	row := func(set Benchmark, variant string, c net.Config, paper string) ExperimentRow {
		var cells []cell
		for _, c.NoThreshold = range []bool{false, true} {
			for _, c.Dictionary = range []string{net.DictionaryLearned, net.DictionaryNone} {
				cells = append(cells, errorOf(c))
			}
		}
		return ExperimentRow{set, []int{1024, 256}, variant, paper, cells}
	}
	published, thin := net.Config{Recipe: net.RecipePaper, Recovery: net.RecoveryIHT}, net.Config{Density: []float64{0.04}}
	return &Experiment{
		Name: "ablation", Title: "The CSTP paper's ablation of the dictionary D and the threshold f: error in percent",
		Format: "%.2f", Columns: []string{"both", "no-D", "no-f", "neither"}, Seeds: []uint64{0},
		Note: "The paper gives only the rise in error, and does not name the network: these are the default widths.\nWithout f, a network is linear.",
		Rows: []ExperimentRow{
			row(mnist, "paper recipe, iht", published, onMNIST),
			row(mnist, "default", net.Config{}, "-"),
			row(mnist, "density 0.04", thin, "-"),
			row(cifar10, "paper recipe, iht", published, onCIFAR),
			row(cifar10, "default", net.Config{}, "-"),
			row(cifar10, "density 0.04", thin, "-"),
		},
	}
}
