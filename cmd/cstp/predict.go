package main

import (
	"encoding/csv"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
)

var predictCommand = &command{
	name: "predict", args: "MODEL INPUT...", summary: "classify new samples",
	details: `An INPUT is anything that train reads, with or without labels, or one image.
"-", or no INPUT, is standard input. The output is CSV with a row for each sample,
in order: the label, each class's probability and, for image files, the path.`,
	examples: []string{
		"cstp predict mnist.safetensors digit.png",
		"cstp predict flowers.safetensors -json < new.csv",
	},
	run: predict,
}

// prediction is one line of JSON output.
type prediction struct {
	Label         string             `json:"label"`
	Probabilities map[string]float32 `json:"probabilities"`
	File          string             `json:"file,omitempty"`
}

func predict(c *call) error {
	label := c.flags.String("label", "", "a `column` of true labels to pass over, if not the one that training used")
	asJSON := c.flags.Bool("json", false, "print a line of JSON for each sample")
	args, err := c.parse(1, math.MaxInt)
	if err != nil {
		return err
	}
	model, err := net.Load(args[0])
	if err != nil {
		return err
	}
	inputs := args[1:]
	if len(inputs) == 0 {
		inputs = []string{"-"}
	}
	out := &predictionWriter{call: c, classes: model.Schema.Classes, asJSON: *asJSON}
	for _, name := range inputs {
		filled, unseen := 0, 0
		for block, err := range c.stream(name, data.Options{Label: *label, Schema: &model.Schema}) {
			if err != nil {
				return err
			}
			probabilities, err := model.Predict(block.X)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			if err := out.write(probabilities, block.Names); err != nil {
				return err
			}
			filled, unseen = filled+block.Filled, unseen+block.Unseen
		}
		if filled > 0 {
			c.progress.note("%s: filled %d missing cells from the training data", name, filled)
		}
		if unseen > 0 {
			c.progress.note("%s: %d categories or indices were not in the training data", name, unseen)
		}
	}
	return nil
}

func (c *call) stream(name string, o data.Options) iter.Seq2[data.Block, error] {
	if name == "-" {
		return o.StreamFrom(c.ctx, "standard input", c.stdin)
	}
	path, err := locate(name)
	if err != nil {
		return func(yield func(data.Block, error) bool) { yield(data.Block{}, err) }
	}
	return o.Stream(c.ctx, path)
}

type predictionWriter struct {
	*call
	classes []string
	asJSON  bool
	header  []string // once it is written
}

func (w *predictionWriter) write(probabilities *net.Matrix, files []string) error {
	table := csv.NewWriter(w.stdout) // it uses the buffer that it is given
	if w.header == nil && !w.asJSON {
		w.header = []string{"label"}
		for _, class := range w.classes {
			w.header = append(w.header, "p_"+class)
		}
		if files != nil {
			w.header = append(w.header, "file")
		}
		table.Write(w.header)
	}
	for i := range probabilities.Rows() {
		row := probabilities.Row(i)
		p := prediction{Label: w.classes[mat.ArgMax(row)]}
		if files != nil {
			p.File = files[i]
		}
		if w.asJSON {
			p.Probabilities = map[string]float32{}
			for j, class := range w.classes {
				p.Probabilities[class] = row[j]
			}
			if err := printJSON(w.call, p); err != nil {
				return err
			}
			continue
		}
		cells := []string{asText(p.Label)}
		for _, v := range row {
			cells = append(cells, strconv.FormatFloat(float64(v), 'g', -1, 32))
		}
		table.Write(append(cells, asText(p.File))[:len(w.header)])
	}
	table.Flush()
	return table.Error()
}

// asText keeps a spreadsheet from taking a name for a formula. A number is harmless.
func asText(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
