package data

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// Options adjusts how files are read. The zero value works everything out.
type Options struct {
	// Label is a table's label column, by name or by position from 1.
	Label string
	// Shape takes flat samples as images, or converts images to that shape.
	Shape Shape
	// Schema reads the data the way a model's training data was read, and
	// numbers its classes as [Set.Relabel] does. It overrides Shape.
	Schema *Schema
}

// Open reads the file or folder at path. Test is nil if it has no test part.
func Open(path string) (train, test *Set, err error) {
	return Options{}.Open(context.Background(), path)
}

// Open is like the function [Open], with options and a context.
func (o Options) Open(ctx context.Context, path string) (train, test *Set, err error) {
	if err := o.validate(); err != nil {
		return nil, nil, err
	}
	err = visit(ctx, path, func(p parts) (err error) {
		train, test, err = o.openParts(ctx, p)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return train, test, nil
}

func (o Options) validate() error {
	if o.Schema != nil {
		return o.Schema.Validate()
	}
	if o.Shape != (Shape{}) {
		return o.Shape.validate()
	}
	return nil
}

func (o Options) openParts(ctx context.Context, p parts) (train, test *Set, err error) {
	if _, ok := p.test.(arrayPart); ok { // needs no schema, so it can unpack meanwhile
		ahead := loadAhead(ctx, p.test)
		defer ahead.wait()
		p.test = ahead
	}
	if train, err = o.openPart(ctx, p.train); err != nil {
		return nil, nil, err
	}
	train.notes = append(train.notes, p.notes...)
	if p.test == nil {
		return train, nil, nil
	}
	if o.Schema == nil {
		o.Schema = &train.schema
	}
	if test, err = o.openPart(ctx, p.test); errors.Is(err, errUnlabelled) {
		train.note("the test part has no labels, so it is not used")
		return train, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("the test part: %w", err)
	}
	if t, ok := train.store.(*tableStore); ok {
		t.fixed = true
	}
	return train, test, nil
}

// A pending part is loading in the background.
type pending struct {
	wait  func()
	batch *batch
	err   error
}

func loadAhead(ctx context.Context, from part) *pending {
	done := make(chan struct{})
	p := &pending{wait: func() { <-done }}
	go func() {
		defer close(done)
		p.batch, p.err = from.load(ctx, Options{})
	}()
	return p
}

func (p *pending) load(context.Context, Options) (*batch, error) {
	p.wait()
	return p.batch, p.err
}

// A batch is samples as a format delivers them, before labels become classes.
type batch struct {
	*Set
	labels     []string                           // "" for a sample without one
	unlabelled string                             // advice for when there are no labels
	names      []string                           // of image files
	gaps       func(row int) (filled, unseen int) // nil if the format has none
}

func isLabel(label string) bool { return label != "" }

// conform gives b the shape that was asked for, and the model's schema.
func (o Options) conform(ctx context.Context, b *batch) (err error) {
	if o.Schema == nil {
		b.Set, err = b.reshape(ctx, o.Shape)
		return err
	}
	if b.schema.Shape != (Shape{}) {
		if b.Set, err = b.reshape(ctx, o.Schema.Shape); err != nil {
			return err
		}
		// An array of only 0 and 1 is in the model's range already.
		if st, ok := b.store.(byteStore); ok && o.Schema.Pixels == unitPixels && (b.names != nil || slices.Max(st.values) > 1) {
			b.store = unitStore{st}
		}
	}
	if b.Features() != o.Schema.Features {
		return fmt.Errorf("its samples have %s, but the training data's have %d", count(b.Features(), "feature"), o.Schema.Features)
	}
	b.schema = *o.Schema
	return nil
}

var errUnlabelled = errors.New("it has no labels")

func (o Options) openPart(ctx context.Context, p part) (*Set, error) {
	b, err := p.load(ctx, o)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(b.labels, isLabel) {
		return nil, fmt.Errorf("%w: %s", errUnlabelled, b.unlabelled)
	}
	if i := slices.Index(b.labels, ""); i >= 0 {
		return nil, fmt.Errorf("sample %d has no label: %s", i+1, b.unlabelled)
	}
	if err := o.conform(ctx, b); err != nil {
		return nil, err
	}
	s, err := withLabels(b.Set, b.labels)
	if err != nil || o.Schema == nil {
		return s, err
	}
	s = s.Relabel(o.Schema.Classes)
	if unknown := s.Classes()[len(o.Schema.Classes):]; len(unknown) > 0 {
		s.note("classes that the training data lacks: %s", brief(unknown))
	}
	return s, nil
}
