package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/cstp/cstp/net"
)

// lastFigure returns the number that a command's output ends with.
func lastFigure(t *testing.T, o outcome) float64 {
	t.Helper()
	fields := strings.Fields(o.stdout)
	figure, err := strconv.ParseFloat(strings.TrimSuffix(fields[len(fields)-1], "%"), 64)
	if err != nil {
		t.Fatal(err)
	}
	return figure
}

func TestReproduceMeasuresThePickedCells(t *testing.T) {
	if testing.Short() {
		t.Skip("reads MNIST")
	}
	t.Chdir("../..")
	const small = " -quick -limit 500 -shrink 20"
	// The pixels' own variance is 0.067.
	if mse := lastFigure(t, cstp(t, 0, "reproduce autoencoder -rows 5"+small, "784-25, d = 32", "5.88e-04", "Not the full size")); mse < 0.01 || mse > 0.04 {
		t.Errorf("mean squared error %v", mse)
	}
	o := cstp(t, 0, "reproduce baselines -data testdata/mnist -columns backprop -seeds 4,5 -passes 30"+small+" -shrink 5", "leaving out the rows on CIFAR-10", "784-7×48", "1.94 (DTP)", "[4 5]")
	if percent := lastFigure(t, o); percent > 25 || strings.Contains(o.stdout, "dtp") {
		t.Errorf("got\n%s", o.stdout)
	}
}

func TestReproduceListsAndRefuses(t *testing.T) {
	inTableFolder(t)
	cstp(t, 0, "reproduce networks -list", "MNIST 784-4000-3000, omp", "CIFAR-10 3072-2500-1500, iht", "48.87")
	cstp(t, 2, "reproduce", "autoencoder", "ablation")
	cstp(t, 2, "reproduce sparse -rows 6", "rows 1 to 5")
	cstp(t, 2, "reproduce ablation -columns D", "no-D")
	cstp(t, 2, "reproduce sparse -seeds -1", "not a seed")
	cstp(t, 2, "reproduce sparse -shrink 0", "at least 1")
	cstp(t, 1, "reproduce sparse -data table.csv", "no row of this table", "cstp fetch mnist")
}

func TestBounds(t *testing.T) {
	t.Chdir(t.TempDir())
	// f1 = (log 4950 − 1) / ½·log(1 + 2·0.98), and g2 = (log 99 − 1) / ½·log 2.
	cstp(t, 0, "bounds -n 100 -k 2 -density 1", "f1 = 13.84", "g2 = 10.37")
	if rate := lastFigure(t, cstp(t, 0, "bounds -n 100 -k 2 -density 0.2 -m 150,5 -trials 40 -o plot.svg")); rate < 90 {
		t.Errorf("150 measurements recover %v%%", rate)
	}
	if svg, err := os.ReadFile("plot.svg"); err != nil || !strings.Contains(string(svg), "dense bound, 13.8") {
		t.Errorf("got %s, %v", svg, err)
	}
	cstp(t, 2, "bounds -density 0", "outside (0, 1]")
	cstp(t, 2, "bounds -n 1000000 -measure", "from 1 to 8192")
	cstp(t, 2, "bounds -o model.safetensors", ".svg")
	cstp(t, 1, "bounds -o missing/plot.svg", "cannot write")
}

func TestTrainABaseline(t *testing.T) {
	inTableFolder(t)
	for _, recipe := range []string{"backprop", "dtp"} {
		cstp(t, 0, "train table.csv -layers 32,16 -o m.safetensors -recipe "+recipe, "0.00% (0 of 30)")
		if model, err := net.Load("m.safetensors"); err != nil || model.Config.Recipe != recipe {
			t.Errorf("%s: %v", recipe, err)
		}
		for _, flag := range []string{"-density 0.5", "-dictionary learned", "-recovery omp", "-k 4", "-no-threshold", "-patches 8", "-resume"} {
			cstp(t, 2, "train table.csv -recipe "+recipe+" "+flag, "does not apply")
		}
	}
	cstp(t, 2, "train table.csv -recipe magic", "backprop or dtp")
}
