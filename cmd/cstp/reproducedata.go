package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cstp/cstp/cmd/cstp/internal/fetch"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net/analysis"
)

// openBenchmarks reads the data of r's rows. A row without data is dropped, unless
// it was picked or is the last: that is an error.
func (c *call) openBenchmarks(r *reproduction, sources []string, picked bool) (map[analysis.Benchmark]parts, error) {
	var needed []analysis.Benchmark
	for _, row := range r.rows {
		needed = append(needed, r.Rows[row].Data)
	}
	if needed = slices.Compact(needed); sources == nil {
		sources = usualPlaces(needed)
	}
	sets := map[analysis.Benchmark]parts{}
	for _, name := range sources {
		if err := c.openBenchmark(r, name, sets); err != nil {
			return nil, err
		}
	}
	for _, b := range needed {
		if _, found := sets[b]; found {
			continue
		}
		r.rows = slices.DeleteFunc(r.rows, func(row int) bool { return r.Rows[row].Data == b })
		advice := fmt.Sprintf("give its folder with -data, or run \"cstp fetch %s\"", fetchName(b))
		if picked || len(r.rows) == 0 {
			return nil, fmt.Errorf("there is no %s: %s", b.Name, advice)
		}
		c.progress.note("leaving out the rows on %s: %s", b.Name, advice)
	}
	return sets, nil
}

// openBenchmark adds a data set to sets, as the benchmark whose images it has the shape of.
func (c *call) openBenchmark(r *reproduction, name string, sets map[analysis.Benchmark]parts) error {
	train, test, err := c.open(name, data.Options{})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(r.Rows, func(row analysis.ExperimentRow) bool { return row.Data.Shape == train.Schema().Shape })
	if i < 0 {
		c.progress.note("%s has %s, which no row of this table takes", name, describeSchema(train.Schema()))
		return nil
	}
	b := r.Rows[i].Data
	if _, twice := sets[b]; twice {
		return usagef("-data gives %s twice", b.Name)
	}
	if test == nil && !r.options.Validate {
		return fmt.Errorf("%s has no test part", name)
	}
	c.progress.note("taking %s, with %d samples, as %s", name, train.Len(), b.Name)
	sets[b] = parts{train: train, test: test}
	return nil
}

// usualPlaces finds the benchmarks in a checkout's testdata, or among the fetched sets.
func usualPlaces(benchmarks []analysis.Benchmark) (sources []string) {
	for _, b := range benchmarks {
		if shipped := "testdata/" + fetchName(b); exists(shipped) {
			sources = append(sources, shipped)
		} else if dir, err := fetch.Dir(fetchName(b)); err == nil {
			sources = append(sources, dir)
		}
	}
	return sources
}

func fetchName(b analysis.Benchmark) string { return strings.ToLower(b.Name) }
