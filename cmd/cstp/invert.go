package main

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"

	"github.com/cstp/cstp/cmd/cstp/internal/picture"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
)

var invertCommand = &command{
	name: "invert", args: "MODEL DATA -o FILE.png", summary: "run a model backward, and draw the inputs that it rebuilds",
	details: `The picture has a row of samples, a row for each layer with those samples rebuilt
from its activation alone, and a row rebuilt from nothing but their classes.
The error is relative to the samples' norm. A patch layer cannot be inverted.`,
	examples: []string{"cstp invert mnist.safetensors testdata/mnist -o inversion.png"},
	run:      invert,
}

func invert(c *call) error {
	n := c.flags.Int("samples", 10, "`number` of samples to draw")
	path, args, label, err := c.parseStudy(".png")
	if err != nil {
		return err
	}
	if *n < 1 || *n > 100 {
		return usagef("-samples must be from 1 to 100")
	}
	s, err := c.openStudy(args[0], args[1], label)
	if err != nil {
		return err
	}
	r, err := analysis.Reverse(c.ctx, s.model, s.fit, s.check, *n)
	if err != nil {
		return err
	}
	rows := []picture.Row{{Title: "input", Tiles: picture.Samples(s.model, r.Shown.Matrix(0, r.Shown.Len()))}}
	lines := []string{fmt.Sprintf("from\terror on %d samples", r.Measured)}
	for l, layer := range r.Layers {
		name := fmt.Sprintf("layer %d", l+1)
		if layer.Refusal != nil {
			lines = append(lines, fmt.Sprintf("%s\t%v", name, layer.Refusal))
			continue
		}
		lines = append(lines, fmt.Sprintf("%s\t%.1f%%", name, layer.Error))
		rows = append(rows, picture.Row{Title: name, Note: fmt.Sprintf("%.0f%% error", layer.Error), Tiles: picture.Samples(s.model, layer.Samples)})
	}
	switch {
	case r.Classes.Refusal == nil:
		rows = append(rows, picture.Row{Title: "class", Note: "target", Tiles: picture.Samples(s.model, r.Classes.Samples)})
	case len(rows) == 1:
		return r.Classes.Refusal
	default:
		lines = append(lines, fmt.Sprintf("class\t%v", r.Classes.Refusal))
	}
	c.table(lines)
	var file bytes.Buffer
	if err := png.Encode(&file, picture.Grid(rows)); err != nil {
		return err
	}
	return c.save(path, file.Bytes())
}

// parseStudy reads the words of a command that takes MODEL DATA and writes a file of some type.
func (c *call) parseStudy(extension string) (path string, args []string, label string, err error) {
	c.flags.StringVar(&path, "o", "", "`file` to write")
	c.flags.StringVar(&label, "label", "", "a table's label `column`, if not the one that training used")
	if args, err = c.parse(2, 2); err != nil {
		return "", nil, "", err
	}
	if !strings.EqualFold(filepath.Ext(path), extension) { // so a slip cannot overwrite a model or data
		return "", nil, "", usagef("-o must name a file that ends in %s", extension)
	}
	_, err = os.Stat(filepath.Dir(path))
	return path, args, label, err
}

func (c *call) save(path string, content []byte) error {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		return err
	}
	c.progress.note("saved %s", path)
	return nil
}

// A study is a model and the samples to examine it with.
type study struct {
	model  *net.Model
	unseen *data.Set // as eval scores them
	// Priors and probes learn from fit, and are judged on check, which is all or part of unseen.
	fit, check *data.Set
}

func (c *call) openStudy(modelPath, name, label string) (s study, err error) {
	if s.model, err = net.Load(modelPath); err != nil {
		return s, err
	}
	if s.fit, s.unseen, err = c.openParts(name, label, s.model); err != nil {
		return s, err
	}
	if s.check = s.unseen; s.fit == nil {
		s.fit, s.check = s.unseen.Split(0.5, 0)
	}
	if s.check.Len() == 0 {
		return s, fmt.Errorf("%s has too few samples: some class must have two", name)
	}
	return s, nil
}
