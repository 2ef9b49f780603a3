package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/sparse"
)

var infoCommand = &command{
	name: "info", args: "MODEL|DATA", summary: "describe a model, or show how a data set is understood",
	examples: []string{"cstp info mnist.safetensors", "cstp info testdata/mnist"},
	run:      info,
}

func info(c *call) error {
	reader := readerFlags(c)
	args, err := c.parse(1, 1)
	if err != nil {
		return err
	}
	if file, err := os.Stat(args[0]); err == nil && file.Mode().IsRegular() {
		model, err := net.Load(args[0])
		if err == nil {
			return printModel(c, model)
		}
		if !errors.Is(err, net.ErrNotModel) || strings.Contains(args[0], ".safetensors") {
			return err
		}
	}
	train, test, err := c.open(args[0], *reader)
	if err != nil {
		return err
	}
	printData(c, train, test)
	return nil
}

func describeSchema(s data.Schema) string {
	if s.Shape != (data.Shape{}) {
		return fmt.Sprintf("%v images, %d classes", s.Shape, len(s.Classes))
	}
	return fmt.Sprintf("%d features, %d classes", s.Features, len(s.Classes))
}

func printData(c *call, train, test *data.Set) {
	rows := []string{fmt.Sprintf("samples\t%d: %s", train.Len(), describeSchema(train.Schema()))}
	if test != nil {
		rows = append(rows, fmt.Sprintf("test part\t%d samples", test.Len()))
	}
	for _, note := range train.Notes() {
		rows = append(rows, "reading\t"+printable(note))
	}
	c.table(rows)
	counts := make([]int, len(train.Classes()))
	for i := range train.Len() {
		counts[train.Label(i)]++
	}
	rows = []string{"", "class\tsamples"}
	for i, name := range train.Classes() {
		rows = append(rows, fmt.Sprintf("%s\t%d", printable(name), counts[i]))
	}
	c.table(rows)
}

func printModel(c *call, m *net.Model) error {
	settings, err := json.Marshal(m.Config)
	if err != nil {
		return err
	}
	rows := []string{
		"input\t" + describeSchema(m.Schema),
		"classes\t" + printable(strings.Join(m.Schema.Classes, ", ")),
		"settings\t" + strings.NewReplacer(`"`, "", `,"`, ", ", ":", " ", "{", "", "}", "").Replace(string(settings)),
	}
	if m.Patch != nil {
		rows = append(rows, fmt.Sprintf("patch layer\t%d atoms, giving %d features", m.Config.Patches, m.Patch.Features()))
	}
	if m.Holdout.Share > 0 {
		rows = append(rows, fmt.Sprintf("held out\t%g%% of its data, with seed %d", 100*m.Holdout.Share, m.Holdout.Seed))
	}
	if n := len(m.History); n > 0 {
		rows = append(rows, "last pass\t"+describePass(m.History[n-1]))
	}
	c.table(rows)

	rows, below, short := []string{"", "layer\tW (m×n)\tD\tkeeps\tm ≥ 2k"}, 0, false
	for i, l := range m.Layers {
		keeps, meets := "all", "- (the input is not sparse)"
		if l.K > 0 {
			keeps = fmt.Sprint(l.K)
		}
		if below > 0 && l.Width() >= 2*below {
			meets = fmt.Sprintf("yes: %d ≥ 2·%d", l.Width(), below)
		} else if below > 0 {
			meets, short = fmt.Sprintf("no: %d < 2·%d", l.Width(), below), true
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s\t%s", i+1, describeProjection(l.W), describeDictionary(l.D), keeps, meets))
		below = l.K
	}
	c.table(append(rows, "classifier\t"+describeProjection(m.Classifier.W)+"\t-\t-\t-"))
	if short {
		c.printf("\nk is what the layer below keeps. With m < 2k, a layer's output does not fix every\n" +
			"k-sparse input, so its recovery is approximate. The paper's networks are like that too.\n")
	}
	return nil
}

func describeProjection(w net.Linear) string {
	m, n := w.Dims()
	if c, ok := w.(*sparse.CSR[float32]); ok {
		return fmt.Sprintf("%d×%d, density %.3g", m, n, float64(c.NNZ())/float64(m)/float64(n))
	}
	return fmt.Sprintf("%d×%d", m, n)
}

func describeDictionary(d net.Linear) string {
	switch d.(type) {
	case nil:
		return net.DictionaryNone
	case *sparse.DCT[float32]:
		return net.DictionaryDCT
	}
	return net.DictionaryLearned
}
