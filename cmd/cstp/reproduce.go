package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
)

var reproduceCommand = &command{
	name: "reproduce", args: "TABLE", summary: "measure a table of the papers, beside their figures",
	details: describeTables() + `
At full size the first two take minutes, and the others up to hours. Rows whose data
is missing are left out. -list shows a table's rows and columns without training.`,
	examples: []string{
		"cstp reproduce autoencoder",
		"cstp reproduce sparse -rows 1,5 -seeds 0",
		"cstp reproduce networks -quick -data testdata/mnist -data cifar-10",
	},
	run: reproduce,
}

func describeTables() string {
	text := "TABLE is one of:\n"
	for _, e := range analysis.Experiments() {
		text += fmt.Sprintf("  %-12s %s\n", e.Name, e.Title)
	}
	return text
}

// A reproduction is the part of an experiment that the user asked for.
type reproduction struct {
	*analysis.Experiment
	options       analysis.ExperimentOptions
	seeds         []uint64
	rows, columns []int // from 0
	widths        []int // of the printed columns
}

func reproduce(c *call) error {
	var r reproduction
	var sources []string
	var picked []int
	o := &r.options
	c.flags.Func("data", "`folder` or fetched name of MNIST or CIFAR-10; give it twice for both (default testdata/mnist, and what is fetched)", func(name string) error {
		sources = append(sources, name)
		return nil
	})
	listFlag(c, &picked, "rows", "`numbers` of the rows to measure, such as 1,3")
	columns := c.flags.String("columns", "", "`names` of the columns to measure, between commas")
	c.flags.Func("seeds", "`numbers` of the seeds to average over, such as 0,1,2", func(text string) (err error) {
		r.seeds, err = parseSeeds(text)
		return err
	})
	quick := c.flags.Bool("quick", false, "take seconds: short for -limit 2000 -shrink 10 -passes 3 -seeds 0")
	list := c.flags.Bool("list", false, "print the rows and the paper's figures, and measure nothing")
	c.flags.IntVar(&o.Limit, "limit", 0, "train on a stratified sample of this `size`")
	c.flags.IntVar(&o.Shrink, "shrink", 0, "divide every hidden width by this `number`")
	c.flags.IntVar(&o.Passes, "passes", 0, "`number` of passes, for every recipe but the paper's")
	c.flags.BoolVar(&o.Validate, "validation", false, "score on the last sixth of the training samples instead of the test part")
	c.common = []string{"data", "rows", "columns", "seeds", "quick", "list"}
	args, err := c.parse(0, 1)
	if err != nil {
		return err
	}
	if err := r.pick(args, picked, *columns); err != nil {
		return err
	}
	if err := r.resize(c, *quick); err != nil {
		return err
	}
	if *list {
		return r.print(c, func(int, int) (string, error) { return "-", nil })
	}
	sets, err := c.openBenchmarks(&r, sources, len(picked) > 0)
	if err != nil {
		return err
	}
	o.Train = trainByRecipe
	return r.print(c, func(row, column int) (string, error) { return r.measure(c, row, column, sets[r.Rows[row].Data]) })
}

func parseSeeds(text string) (seeds []uint64, err error) {
	for field := range strings.SplitSeq(text, ",") {
		seed, err := strconv.ParseUint(strings.TrimSpace(field), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("%q is not a seed", field)
		}
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

// pick finds the table, and its rows and columns. Naming none picks them all.
func (r *reproduction) pick(args []string, rows []int, columns string) error {
	all := analysis.Experiments()
	i := slices.IndexFunc(all, func(e *analysis.Experiment) bool { return slices.Contains(args, e.Name) })
	if i < 0 {
		return usagef("%s", strings.TrimSpace(describeTables()))
	}
	r.Experiment = all[i]
	for _, row := range rows {
		if row < 1 || row > len(r.Rows) {
			return usagef("%s has rows 1 to %d, not %d", r.Name, len(r.Rows), row)
		}
	}
	for row := range r.Rows {
		if len(rows) == 0 || slices.Contains(rows, row+1) {
			r.rows = append(r.rows, row)
		}
	}
	for name := range strings.SplitSeq(cmp.Or(columns, strings.Join(r.Columns, ",")), ",") {
		column := slices.Index(r.Columns, strings.TrimSpace(name))
		if column < 0 {
			return usagef("%s has the columns %s, not %q", r.Name, strings.Join(r.Columns, ", "), name)
		}
		r.columns = append(r.columns, column)
	}
	return nil
}

// resize checks the flags that set the size, and fills in the rest.
func (r *reproduction) resize(c *call, quick bool) error {
	o := &r.options
	if c.given("limit") && o.Limit < 2 || c.given("shrink") && o.Shrink < 1 || c.given("passes") && (o.Passes < 1 || o.Passes > net.MaxPasses) {
		return usagef("-limit must be at least 2, -shrink at least 1, and -passes from 1 to %d", net.MaxPasses)
	}
	seeds := r.Seeds
	if quick {
		o.Limit, o.Shrink, o.Passes, seeds = cmp.Or(o.Limit, 2000), cmp.Or(o.Shrink, 10), cmp.Or(o.Passes, 3), seeds[:1]
	}
	if r.seeds == nil {
		r.seeds = seeds
	}
	return nil
}

// measure returns a cell's text: the mean over the seeds, each of which goes to the log.
func (r *reproduction) measure(c *call, row, column int, set parts) (string, error) {
	o, mean := r.options, 0.0
	for _, o.Seed = range r.seeds {
		start, task := time.Now(), fmt.Sprintf("row %d, %s, seed %d", row+1, r.Columns[column], o.Seed)
		o.Progress = func(p net.Progress) {
			if p.Pass == nil {
				c.progress.update(task+": "+describePhase(p), p.Done, p.Total)
			}
		}
		figure, err := r.Measure(c.ctx, row, column, set.train, set.test, o)
		if err != nil {
			return "", cmp.Or(c.ctx.Err(), fmt.Errorf("%s: %w", task, err))
		}
		c.progress.note("%s: "+r.Format+" in %.0f s", task, figure, time.Since(start).Seconds())
		mean += figure / float64(len(r.seeds))
	}
	return fmt.Sprintf(r.Format, mean), nil
}

// print writes each row as soon as it is known, so the widths are fixed first.
func (r *reproduction) print(c *call, cell func(row, column int) (string, error)) error {
	const figureWidth = len("1.00e-04")
	header := []string{"row", "network", "paper"}
	r.widths = []int{len(header[0]), len(header[1]), len(header[2])}
	for _, row := range r.Rows {
		r.widths[1], r.widths[2] = max(r.widths[1], utf8.RuneCountInString(row.Label(r.options))), max(r.widths[2], len(row.Paper))
	}
	for _, column := range r.columns {
		header, r.widths = append(header, r.Columns[column]), append(r.widths, max(figureWidth, len(r.Columns[column])))
	}
	c.printf("%s\n%s\n%s\n\n", r.Title, r.Note, r.describeSize())
	if err := r.printLine(c, header); err != nil {
		return err
	}
	for _, row := range r.rows {
		line := []string{strconv.Itoa(row + 1), r.Rows[row].Label(r.options), r.Rows[row].Paper}
		for _, column := range r.columns {
			text, err := cell(row, column)
			if err != nil {
				return err
			}
			line = append(line, text)
		}
		if err := r.printLine(c, line); err != nil {
			return err
		}
	}
	return nil
}

func (r *reproduction) printLine(c *call, cells []string) error {
	line := ""
	for i, text := range cells {
		line += fmt.Sprintf("%-*s  ", r.widths[i], text)
	}
	c.progress.clear()
	c.printf("%s\n", strings.TrimSpace(line))
	return c.stdout.Flush()
}

// describeSize says what the figures are, so that a small run cannot pass for the paper's.
func (r *reproduction) describeSize() string {
	o, text := r.options, "On the test part"
	if o.Validate {
		text = "On the last sixth of the training samples"
	}
	text += fmt.Sprintf(", as the mean over the seeds %v.", r.seeds)
	var changes []string
	if o.Limit > 0 {
		changes = append(changes, fmt.Sprintf("at most %d training samples", o.Limit))
	}
	if o.Shrink > 1 {
		changes = append(changes, fmt.Sprintf("widths divided by %d", o.Shrink))
	}
	if o.Passes > 0 {
		changes = append(changes, fmt.Sprintf("%d passes", o.Passes))
	}
	if changes == nil {
		return text
	}
	return text + "\nNot the full size: " + strings.Join(changes, ", ") + "."
}
