package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strconv"

	"github.com/cstp/cstp/cmd/cstp/internal/picture"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
)

// A gallery is captioned samples: pictures, or the first few values of a table's rows.
type gallery struct {
	Features []string // nil for pictures
	More     int      // features left out
	Samples  []exhibit
}

type exhibit struct {
	Title, Note string
	Picture     template.URL
	Values      []string
}

func (p *page) newGallery() gallery {
	shown := min(8, len(p.features))
	return gallery{Features: p.features[:shown], More: len(p.features) - shown}
}

func (p *page) add(g *gallery, title, note string, x []float32) {
	e := exhibit{Title: title, Note: note}
	if p.Images {
		e.Picture = inline(picture.Sample(p.Model, x))
	}
	for _, v := range x[:len(g.Features)] {
		e.Values = append(e.Values, number(v))
	}
	g.Samples = append(g.Samples, e)
}

// number has about four digits, and an exponent only where it must.
func number(v float32) string {
	if size := math.Abs(float64(v)); size >= 1000 && size < 1e9 {
		return strconv.FormatFloat(float64(v), 'f', 0, 32)
	}
	return strconv.FormatFloat(float64(v), 'g', 4, 32)
}

// A reversal has a gallery for each sample: itself, and then each rebuilding of it.
type reversal struct {
	Measured  int
	Galleries []gallery
	Refusals  []string
}

func (p *page) reverse(ctx context.Context) error {
	n := 3
	if p.Images {
		n = 10
	}
	r, err := analysis.Reverse(ctx, p.Model, p.Fit, p.Check, n)
	if err != nil {
		return err
	}
	p.Reversal.Measured = r.Measured
	for _, rebuilt := range append(r.Layers, r.Classes) {
		if rebuilt.Refusal != nil {
			p.Reversal.Refusals = slices.Compact(append(p.Reversal.Refusals, rebuilt.Refusal.Error()))
		}
	}
	for i := range r.Shown.Len() {
		g := p.newGallery()
		p.add(&g, "Input", "", r.Shown.Matrix(i, i+1).Row(0))
		for l, layer := range r.Layers {
			if layer.Refusal == nil {
				p.add(&g, layerName(l+1), fmt.Sprintf("%.1f%% error", layer.Error), layer.Samples.Row(i))
			}
		}
		if r.Classes.Refusal == nil {
			p.add(&g, "Class target", r.Shown.Classes()[r.Shown.Label(i)], r.Classes.Samples.Row(i))
		}
		if len(g.Samples) > 1 {
			p.Reversal.Galleries = append(p.Reversal.Galleries, g)
		}
	}
	return nil
}

func (p *page) findMistakes(ctx context.Context) error {
	mistakes, err := analysis.Mistakes(ctx, p.Model, p.Unseen, 20)
	p.Mistakes = p.newGallery()
	for _, m := range mistakes {
		p.add(&p.Mistakes, m.Class+" → "+m.Guess, fmt.Sprintf("%.0f%% sure", 100*m.Confidence), p.Unseen.Matrix(m.Sample, m.Sample+1).Row(0))
	}
	return err
}

// A confusion is the whole matrix or, if there are too many classes to read that, its largest errors.
type confusion struct {
	Rows    [][]cell
	Largest []cell
}

type cell struct {
	Class, Guess string
	Count        int
	Shade        int // percent, on a scale of the errors alone
}

func (p *page) score(ctx context.Context) (err error) {
	if p.Evaluation, err = p.Model.Evaluate(ctx, p.Unseen); err == nil {
		p.Confusion = newConfusion(p.Evaluation)
	}
	return err
}

func newConfusion(e *net.Evaluation) (c confusion) {
	const widest, listed = 30, 20
	for class, counts := range e.Confusion {
		for guess, count := range counts {
			if guess != class && count > 0 {
				c.Largest = append(c.Largest, cell{Class: e.Classes[class], Guess: e.Classes[guess], Count: count})
			}
		}
	}
	slices.SortStableFunc(c.Largest, func(a, b cell) int { return cmp.Compare(b.Count, a.Count) })
	if c.Largest = c.Largest[:min(listed, len(c.Largest))]; len(e.Classes) > widest {
		return c
	}
	for class, counts := range e.Confusion {
		row := make([]cell, len(counts))
		for guess, count := range counts {
			if row[guess] = (cell{Class: e.Classes[class], Guess: e.Classes[guess], Count: count}); guess != class && count > 0 {
				row[guess].Shade = 10 + 50*count/c.Largest[0].Count
			}
		}
		c.Rows = append(c.Rows, row)
	}
	return c
}
