package report

import (
	"context"
	"fmt"
	"html/template"

	"github.com/cstp/cstp/cmd/cstp/internal/plot"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
	"github.com/cstp/cstp/sparse"
)

// A stage is a box of the network's diagram.
type stage struct {
	Name  string
	Parts []part
}

type part struct{ Symbol, Detail string }

func stages(m *net.Model) []stage {
	input := part{"x", fmt.Sprintf("%d features", m.Schema.Features)}
	if m.Schema.Shape != (data.Shape{}) {
		input.Detail = m.Schema.Shape.String()
	}
	all := []stage{{"Input", []part{input}}}
	if p := m.Patch; p != nil {
		all = append(all, stage{"Patch layer", []part{
			{"D", fmt.Sprintf("%d atoms of %v", p.Filters.Rows(), p.Patch)}, {"f", "soft"}, {"pool", p.Grid.String()}}})
	}
	for i, l := range m.Layers {
		all = append(all, stage{layerName(i + 1), layerParts(l)})
	}
	return append(all, stage{"Classifier", append(layerParts(m.Classifier), part{"softmax", fmt.Sprintf("%d classes", len(m.Schema.Classes))})})
}

func layerParts(l *net.Layer) []part {
	m, n := l.Dims()
	parts := []part{{"W", fmt.Sprintf("%d×%d", m, n)}}
	if w, ok := l.W.(*sparse.CSR[float32]); ok {
		parts[0].Detail += fmt.Sprintf(", %.3g%% full", 100*float64(w.NNZ())/float64(m)/float64(n))
	}
	if _, ok := l.D.(*sparse.DCT[float32]); ok {
		parts = append(parts, part{"D", "DCT"})
	} else if l.D != nil {
		parts = append(parts, part{"D", "learned"})
	}
	if l.K > 0 {
		parts = append(parts, part{"f", fmt.Sprintf("k = %d", l.K)})
	}
	return parts
}

func layerName(number int) string { return fmt.Sprintf("Layer %d", number) }

// curves charts the history. A model that was fitted in closed form has none.
func curves(history []net.Pass) []template.HTML {
	if len(history) == 0 {
		return nil
	}
	line := func(name string, value func(net.Pass) float64) plot.Line {
		l := plot.Line{Name: name}
		for _, pass := range history {
			l.X, l.Y = append(l.X, float64(pass.Number)), append(l.Y, value(pass))
		}
		return l
	}
	errors := []plot.Line{line("training", func(p net.Pass) float64 { return p.Error })}
	if validated(history) {
		errors = append(errors, line("validation", func(p net.Pass) float64 { return *p.Validation }))
	}
	var losses, residuals []plot.Line
	for l := range recordedLayers(history) {
		losses = append(losses, line(layerName(l+1), func(p net.Pass) float64 { return p.Layers[l].Loss }))
		residuals = append(residuals, line(layerName(l+1), func(p net.Pass) float64 { return p.Layers[l].Residual }))
	}
	pass := plot.Axis{Label: "pass", Whole: true}
	charts := []template.HTML{
		chart("Error", pass, "percent", errors...),
		chart("Loss", pass, "cross entropy", line("training", func(p net.Pass) float64 { return p.Loss })),
	}
	if losses != nil {
		charts = append(charts, chart("Local loss", pass, "share of the target", losses...), chart("Recovery residual", pass, "share of the target above", residuals...))
	}
	return charts
}

func validated(history []net.Pass) bool {
	for _, pass := range history {
		if pass.Validation == nil {
			return false
		}
	}
	return true
}

// recordedLayers returns the number of layers that every pass has figures for.
func recordedLayers(history []net.Pass) (n int) {
	for i, pass := range history {
		if i == 0 || len(pass.Layers) < n {
			n = len(pass.Layers)
		}
	}
	return n
}

func chart(title string, x plot.Axis, y string, lines ...plot.Line) template.HTML {
	return template.HTML(plot.Chart{Title: title, X: x, Y: plot.Axis{Label: y, Include: []float64{0}}, Lines: lines}.SVG())
}

// A layerRow is a line of the table of layers.
type layerRow struct {
	Name string
	analysis.LayerProbe
	Share float64        // of the units that are active, in percent
	Last  *net.LayerPass // nil for the input
}

func (p *page) probe(ctx context.Context) error {
	probes, err := analysis.Probe(ctx, p.Model, p.ProbeFit, p.ProbeCheck)
	history := p.Model.History
	for l, probe := range probes {
		row := layerRow{Name: layerName(l), LayerProbe: probe, Share: 100 * probe.Active / float64(probe.Width)}
		switch {
		case l == 0 && p.Model.Patch != nil:
			row.Name = "Patch layer"
		case l == 0:
			row.Name = "Input"
		case l <= recordedLayers(history):
			row.Last = &history[len(history)-1].Layers[l-1]
		}
		p.Layers = append(p.Layers, row)
	}
	return err
}

func (p *page) addNoise(ctx context.Context) error {
	set := p.Unseen.Sample(2000, 0)
	p.NoiseSampleSize = set.Len()
	for _, kind := range []struct {
		title, label string
		noise        analysis.Noise
		levels       []float64
	}{
		{"Gaussian noise", "deviation of the noise, in units of the data's", analysis.Gaussian, []float64{0, 0.25, 0.5, 1, 1.5, 2, 3}},
		{"Masking noise", "share of the features replaced by their means", analysis.Masking, []float64{0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9}},
	} {
		accuracy, err := analysis.Robustness(ctx, p.Model, set, kind.noise, kind.levels)
		if err != nil {
			return err
		}
		p.Noise = append(p.Noise, chart(kind.title, plot.Axis{Label: kind.label}, "accuracy, percent", plot.Line{X: kind.levels, Y: accuracy}))
	}
	return nil
}
