package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cstp/cstp/cmd/cstp/internal/fetch"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// readerFlags defines the flags that say how to read training data.
func readerFlags(c *call) *data.Options {
	o := new(data.Options)
	c.flags.StringVar(&o.Label, "label", "", "a table's label `column`, by name or by position from 1")
	c.flags.Func("shape", "take samples as images of this `size`, such as 28x28 or 32x32x3", func(text string) error {
		if strings.Count(text, "x") == 1 {
			text += "x1"
		}
		s := &o.Shape
		if _, err := fmt.Sscanf(text+"\n", "%dx%dx%d\n", &s.Height, &s.Width, &s.Channels); err != nil || min(s.Height, s.Width, s.Channels) < 1 {
			return errors.New("write HEIGHTxWIDTH or HEIGHTxWIDTHxCHANNELS")
		}
		return nil
	})
	return o
}

// locate returns the path of a data set that is given by its path or its fetched name.
func locate(name string) (string, error) {
	if exists(name) {
		return name, nil
	}
	dir, err := fetch.Dir(name)
	if errors.Is(err, fetch.ErrUnknown) {
		return name, nil // opening it gives the error
	}
	return dir, err
}

func (c *call) open(name string, o data.Options) (train, test *data.Set, err error) {
	path, err := locate(name)
	if err != nil {
		return nil, nil, err
	}
	return o.Open(c.ctx, path)
}

func (c *call) printNotes(name string, set *data.Set) {
	for _, note := range set.Notes() {
		c.progress.note("%s: %s", name, note)
	}
}

// openUnseen returns the samples of a data set that a model should be scored
// on: the test part, or the rows held out from its training, or else all.
func (c *call) openUnseen(name, label string, model *net.Model) (*data.Set, error) {
	_, unseen, err := c.openParts(name, label, model)
	return unseen, err
}

// openParts is openUnseen that also returns the other samples, or nil if there are none.
func (c *call) openParts(name, label string, model *net.Model) (rest, unseen *data.Set, err error) {
	set, test, err := c.open(name, data.Options{Label: label, Schema: &model.Schema})
	if err != nil {
		return nil, nil, err
	}
	if test != nil {
		rest, set = set, test
	}
	c.printNotes(name, set)
	if unseen = model.Unseen(set); unseen != set {
		c.progress.note("the model was trained on %s: using the %d samples held out from that", name, unseen.Len())
		rest, _ = set.Split(model.Holdout.Share, model.Holdout.Seed)
	}
	return rest, unseen, nil
}

// splitFlags say which samples train, validate and test.
type splitFlags struct {
	test              string
	holdout, validate float64
	limit             int
}

func (f *splitFlags) define(c *call) {
	c.flags.StringVar(&f.test, "test", "", "`data` to test on")
	c.flags.Float64Var(&f.holdout, "holdout", 0.2, "`share` held out for testing when there is no test data; 0 trains on all")
	c.flags.Float64Var(&f.validate, "validate", 0, "`share` of the training samples to score after each pass instead")
	c.flags.IntVar(&f.limit, "limit", 0, "train on a stratified sample of this `size`")
}

func (f *splitFlags) check(c *call) error {
	if !(f.holdout >= 0 && f.holdout < 1 && f.validate >= 0 && f.validate < 1) {
		return usagef("-holdout and -validate take a share from 0 up to, but not including, 1")
	}
	if c.given("limit") && f.limit < 2 {
		return usagef("-limit must be at least 2")
	}
	return nil
}

// parts is a data set, split. Only train is never nil.
type parts struct {
	train, validation, test *data.Set
	holdout                 net.Holdout
}

func (f *splitFlags) open(c *call, name string, o data.Options, seed uint64) (p parts, err error) {
	if p.train, p.test, err = c.open(name, o); err != nil {
		return p, err
	}
	c.printNotes(name, p.train)
	if p.test == nil && f.test == "" && f.holdout > 0 {
		if rest, held := p.train.Split(f.holdout, seed); held.Len() > 0 {
			c.progress.note("%s has no test part: holding out %d of its %d samples", name, held.Len(), p.train.Len())
			p.holdout = net.Holdout{Fingerprint: p.train.Fingerprint(), Share: f.holdout, Seed: seed}
			p.train, p.test = rest, held
		}
	}
	if f.validate > 0 {
		if p.train, p.validation = p.train.Split(f.validate, seed); p.validation.Len() == 0 {
			return p, fmt.Errorf("%s has too few samples to validate on", name)
		}
	}
	if f.limit > 0 {
		p.train = p.train.Sample(f.limit, seed)
	}
	if f.test != "" {
		if p.test, err = c.openUnseen(f.test, o.Label, &net.Model{Schema: p.train.Schema()}); err != nil {
			return p, err
		}
	}
	c.progress.note("training on %d samples: %s", p.train.Len(), describeSchema(p.train.Schema()))
	return p, nil
}
