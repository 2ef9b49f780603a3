package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// An Experiment is a table from one of the papers, with the means to measure it.
type Experiment struct {
	Name    string
	Title   string
	Format  string   // of a figure, for fmt
	Columns []string // what is measured for each row
	Seeds   []uint64 // that a figure should be the mean of
	Rows    []ExperimentRow
	Note    string

	validates bool // the paper keeps a validation part out of training
}

// An ExperimentRow is one network on one data set.
type ExperimentRow struct {
	Data    Benchmark
	Layers  []int
	Variant string // what else sets the row apart
	Paper   string // the paper's figure

	cells []cell // one for each column
}

// A cell measures one figure.
type cell func(t trial) (float64, error)

// A Benchmark is a data set that the papers use.
type Benchmark struct {
	Name  string
	Shape data.Shape
}

var (
	mnist   = Benchmark{"MNIST", data.Shape{Height: 28, Width: 28, Channels: 1}}
	cifar10 = Benchmark{"CIFAR-10", data.Shape{Height: 32, Width: 32, Channels: 3}}
)

// ExperimentOptions say how to run an experiment. Zero values give the paper's size.
type ExperimentOptions struct {
	Seed     uint64
	Limit    int  // of training samples
	Shrink   int  // divides every hidden width
	Passes   int  // of every recipe but the paper's, which takes one
	Validate bool // score on the last sixth of the training samples, and leave the test part alone

	// Train stands in for net.Train. The comparison with the baselines needs one
	// that knows their recipes.
	Train    func(context.Context, *data.Set, net.Config) (*net.Model, error)
	Progress func(net.Progress)
}

// Label names the row's data and network, at the size that o gives it.
func (r ExperimentRow) Label(o ExperimentOptions) string {
	widths := []string{strconv.Itoa(r.Data.Shape.Size())}
	for _, width := range o.widths(r.Layers) {
		widths = append(widths, strconv.Itoa(width))
	}
	if n := len(r.Layers); n > 2 && slices.Min(r.Layers) == slices.Max(r.Layers) {
		widths = []string{widths[0], fmt.Sprintf("%d×%s", n, widths[1])}
	}
	return strings.TrimSuffix(r.Data.Name+" "+strings.Join(widths, "-")+", "+r.Variant, ", ")
}

func (o ExperimentOptions) widths(layers []int) []int {
	widths := make([]int, len(layers))
	for i, width := range layers {
		widths[i] = max(1, width/max(1, o.Shrink))
	}
	return widths
}

// Measure returns the figure in a row and column of e, both from 0.
func (e *Experiment) Measure(ctx context.Context, row, column int, train, test *data.Set, o ExperimentOptions) (float64, error) {
	if e.validates || o.Validate {
		var validation *data.Set
		if train, validation = lastSixth(train); o.Validate {
			test = validation
		}
	}
	if test == nil || test.Len() == 0 {
		return 0, errors.New("there are no samples to score on")
	}
	if o.Train == nil {
		o.Train = net.Train
	}
	r := e.Rows[row]
	return r.cells[column](trial{o, ctx, train.Sample(cmp.Or(o.Limit, train.Len()), o.Seed), test, o.widths(r.Layers)})
}

// lastSixth splits a set as is usual for MNIST: the first 50,000 and the last 10,000.
func lastSixth(set *data.Set) (rest, held *data.Set) {
	all := make([]int, set.Len())
	for i := range all {
		all[i] = i
	}
	cut := len(all) - len(all)/6
	return set.Subset(all[:cut]), set.Subset(all[cut:])
}

// A trial is what a cell works with.
type trial struct {
	ExperimentOptions
	ctx         context.Context
	train, test *data.Set
	layers      []int
}

// configure adds the trial's own settings to c.
func (t trial) configure(c net.Config) net.Config {
	c.Seed, c.Progress = t.Seed, t.Progress
	if c.Recipe != net.RecipePaper {
		c.Passes = cmp.Or(t.Passes, c.Passes)
	}
	return c
}

// score returns the error, in percent, of a model that has just been trained.
func (t trial) score(model *net.Model, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	e, err := model.Evaluate(t.ctx, t.test)
	if err != nil {
		return 0, err
	}
	return e.Error, nil
}

// errorOf measures the row's network, trained with c.
func errorOf(c net.Config) cell {
	return func(t trial) (float64, error) {
		config := t.configure(c)
		config.Layers = t.layers
		return t.score(t.Train(t.ctx, t.train, config))
	}
}
