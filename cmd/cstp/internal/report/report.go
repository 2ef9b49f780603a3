// Package report writes a web page that examines a model layer by layer. The page
// is one file with no script, and html/template keeps users' names as text.
package report

import (
	"bytes"
	"context"
	_ "embed"
	"html/template"
	"image"

	"github.com/cstp/cstp/cmd/cstp/internal/picture"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
)

// A Subject is what a report is about.
type Subject struct {
	ModelName, DataName string
	Model               *net.Model
	Unseen              *data.Set // is scored
	Fit, Check          *data.Set // probes and priors learn from one, and are judged on the other
	Progress            func(done, total int)
}

// A page gathers what the template shows.
type page struct {
	Subject
	Images     bool // or else a table
	features   []string
	Evaluation *net.Evaluation

	ProbeFit, ProbeCheck *data.Set // as much of Fit and Check as is worth holding in memory

	Stages          []stage
	Curves          []template.HTML
	Layers          []layerRow
	Atoms           []atomSheet
	Reversal        reversal
	Confusion       confusion
	Mistakes        gallery
	Noise           []template.HTML
	NoiseSampleSize int
}

var (
	//go:embed report.html
	source string
	//go:embed report.css
	style string
)

// HTML measures the model and returns the page.
func HTML(ctx context.Context, s Subject) ([]byte, error) {
	p := &page{Subject: s, Images: s.Model.Schema.Shape != data.Shape{}, features: featureNames(s.Model.Schema)}
	room := p.samplesInMemory()
	p.ProbeFit, p.ProbeCheck = s.Fit.Sample(min(room, 6000), 0), s.Check.Sample(min(room, 2000), 0)
	p.Stages, p.Curves = stages(s.Model), curves(s.Model.History)
	sections := []func(context.Context) error{p.score, p.findMistakes, p.probe, p.drawAtoms, p.reverse, p.addNoise}
	for i, section := range sections {
		if s.Progress != nil {
			s.Progress(i, len(sections))
		}
		if err := section(ctx); err != nil {
			return nil, err
		}
	}
	t, err := template.New("report").Funcs(template.FuncMap{"style": func() template.CSS { return template.CSS(style) }}).Parse(source)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = t.Execute(&file, p)
	return file.Bytes(), err
}

// samplesInMemory returns how many samples' activations and labels take about 256 MB.
func (p *page) samplesInMemory() int {
	values := p.Model.Schema.Features + len(p.Model.Scaling.Mean) + 2*len(p.Model.Schema.Classes)
	for _, l := range p.Model.Layers {
		values += l.Width()
	}
	return max(20, (1<<26)/values)
}

// inline returns a picture that the template may use as the source of an image.
func inline(tile image.Image) template.URL { return template.URL(picture.URL(tile)) }
