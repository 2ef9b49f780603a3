package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cstp/cstp/cmd/cstp/internal/plot"
	"github.com/cstp/cstp/net/analysis"
	"github.com/cstp/cstp/sparse"
)

var boundsCommand = &command{
	name: "bounds", summary: "print how many measurements sparse recovery needs, and measure OMP",
	details: `To find which K of the N entries of x are not zero from y = W·x + noise, any decoder
needs more than max(f1, f2, K−1) measurements, and more than max(g1, g2, K−1) if W is
sparse. The noise and the entries of W have variance 1. Logarithms are natural.`,
	examples: []string{
		"cstp bounds -n 1000000 -k 500 -density 0.01",
		"cstp bounds -measure -o recovery.svg",
	},
	run: bounds,
}

func bounds(c *call) error {
	var p sparse.Problem
	var sizes []int
	c.flags.IntVar(&p.N, "n", 784, "`length` N of x")
	c.flags.IntVar(&p.K, "k", 20, "`number` K of its entries that are not zero")
	c.flags.Float64Var(&p.Min, "min", 1, "their least `magnitude`")
	c.flags.Float64Var(&p.Density, "density", 0.04, "`share` γ of a sparse W that is not zero")
	measure := c.flags.Bool("measure", false, "also measure how often OMP finds the exact support; the flags below imply it")
	path := c.flags.String("o", "", "SVG `file` to plot that in")
	listFlag(c, &sizes, "m", "`numbers` of measurements to try, such as 100,200,400")
	trials := c.flags.Int("trials", 200, "`number` of signals for each m and ensemble")
	seed := c.flags.Uint64("seed", 0, "`number` that fixes every random choice")
	c.common = []string{"n", "k", "min", "density", "measure", "o", "m", "trials", "seed"}
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	b, err := p.Bounds()
	if err != nil {
		return usageError{err}
	}
	if !*measure && !slices.ContainsFunc([]string{"o", "m", "trials", "seed"}, c.given) {
		printBounds(c, p, b)
		return nil
	}
	if sizes == nil {
		sizes = analysis.RecoverySizes(p)
	}
	slices.Sort(sizes)
	if err := cmp.Or(analysis.CheckRecovery(p, sizes[0], *trials), analysis.CheckRecovery(p, slices.Max(sizes), *trials)); err != nil {
		return usageError{err}
	}
	if err := checkPlotPath(*path); err != nil {
		return err
	}
	printBounds(c, p, b)
	lines, err := measureRecovery(c, p, sizes, *trials, *seed)
	if err != nil || *path == "" {
		return err
	}
	chart := plot.Chart{
		Title: "OMP's recovery: " + describeProblem(p),
		X:     plot.Axis{Label: "measurements m", Include: []float64{0}, Whole: true},
		Y:     plot.Axis{Label: "exact supports (%)", Include: []float64{0, 100}},
		Lines: lines,
		Marks: []plot.Mark{
			{Name: fmt.Sprintf("dense bound, %.1f", b.Dense), X: b.Dense},
			{Name: fmt.Sprintf("sparse bound, %.1f", b.Sparse), X: b.Sparse},
		},
	}
	return os.WriteFile(*path, []byte(chart.SVG()), 0o644)
}

func describeProblem(p sparse.Problem) string {
	return fmt.Sprintf("N = %d, K = %d, least magnitude %g", p.N, p.K, p.Min)
}

func printBounds(c *call, p sparse.Problem, b sparse.Bounds) {
	c.printf("%s\n\n", describeProblem(p))
	c.table([]string{
		"W\tthe whole support\tits last entry\tm must exceed",
		fmt.Sprintf("dense\tf1 = %.2f\tf2 = %.2f\t%.2f", b.F1, b.F2, b.Dense),
		fmt.Sprintf("density %g\tg1 = %.2f\tg2 = %.2f\t%.2f", p.Density, b.G1, b.G2, b.Sparse),
	})
}

// checkPlotPath finds out before measuring whether the plot has nowhere to go, or
// would replace a file of another kind.
func checkPlotPath(path string) error {
	if path == "" {
		return nil
	}
	if !strings.EqualFold(filepath.Ext(path), ".svg") {
		return usagef("-o takes a name that ends in .svg, not %s", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

// measureRecovery prints and returns the percentages for a dense W and for p's.
func measureRecovery(c *call, p sparse.Problem, sizes []int, trials int, seed uint64) ([]plot.Line, error) {
	lines := []plot.Line{{Name: "dense W"}, {Name: fmt.Sprintf("density %g", p.Density)}}
	rows := []string{"m\t" + lines[0].Name + "\t" + lines[1].Name}
	for i, m := range sizes {
		c.progress.update("measuring", i, len(sizes))
		row := fmt.Sprint(m)
		for e, density := range []float64{1, p.Density} {
			ensemble := p
			ensemble.Density = density
			rate, err := analysis.RecoveryRate(c.ctx, ensemble, m, trials, seed)
			if err != nil {
				return nil, err
			}
			lines[e].X, lines[e].Y = append(lines[e].X, float64(m)), append(lines[e].Y, 100*rate)
			row += fmt.Sprintf("\t%.1f%%", 100*rate)
		}
		rows = append(rows, row)
	}
	c.printf("\nExact supports that OMP finds, in %d trials:\n\n", trials)
	c.table(rows)
	return lines, c.stdout.Flush()
}
