package play

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cstp/cstp/cmd/cstp/internal/picture"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
)

// A Playground is a model that is ready to be explored. It never changes.
type Playground struct {
	model     *net.Model
	samples   *data.Set
	inverters []*net.Inverter // nil for a layer that cannot be inverted
	about     description
}

// A description is what the page needs once. Pictures are data URLs.
type description struct {
	Source   string
	Patch    string // what the patch layer is, if there is one
	Drawable bool
	Samples  []thumbnail
	Layers   []layerDescription
}

type thumbnail struct{ Picture, Class string }

type layerDescription struct {
	Width, Inputs, K int
	Dictionary       bool
	Refusal          string // why it cannot be inverted
}

// New offers a few of the samples, and learns to invert each layer from prior.
// source is a sentence that says where they are from.
func New(ctx context.Context, m *net.Model, prior, samples *data.Set, source string) (*Playground, error) {
	p := &Playground{model: m, samples: analysis.Showcase(samples, 20)}
	p.about = description{Source: source, Drawable: drawable(m.Schema), Layers: []layerDescription{}}
	if m.Patch != nil {
		p.about.Patch = fmt.Sprintf("A patch layer first pools the image into %d features. Pooling cannot be inverted.", m.Patch.Features())
	}
	for i, tile := range picture.Samples(m, p.samples.Matrix(0, p.samples.Len())) {
		p.about.Samples = append(p.about.Samples, thumbnail{picture.URL(tile), p.samples.Classes()[p.samples.Label(i)]})
	}
	for i, l := range m.Layers {
		layer := layerDescription{K: l.K, Dictionary: l.D != nil}
		layer.Width, layer.Inputs = l.Dims()
		inverter, err := m.Inverter(ctx, i+1, prior)
		if errors.Is(err, net.ErrNotInvertible) {
			layer.Refusal = err.Error()
		} else if err != nil {
			return nil, err
		}
		p.inverters, p.about.Layers = append(p.inverters, inverter), append(p.about.Layers, layer)
	}
	return p, nil
}

func (p *Playground) describe(context.Context, struct{}) (description, error) { return p.about, nil }

// An experiment is a drawing, or else one of the samples, and a k for each layer.
type experiment struct {
	Strokes []stroke
	Sample  int
	K       []int
}

type outcome struct {
	Input   string
	Layers  []layerOutcome
	Classes []classOutcome // the likeliest, in the model's order
}

type layerOutcome struct {
	Projection, Code, Activation, Rebuilt string
	Kept                                  int
	Error                                 float64 // of Rebuilt, in percent
}

type classOutcome struct {
	Name        string
	Probability float32
}

func (p *Playground) run(ctx context.Context, e experiment) (o outcome, err error) {
	x, err := p.input(e)
	if err != nil {
		return o, err
	}
	trace, err := p.model.Trace(x, e.K)
	if err != nil {
		return o, err
	}
	o = outcome{picture.URL(picture.Sample(p.model, x)), make([]layerOutcome, len(trace.Layers)), p.likeliest(trace.Probabilities)}
	for i, l := range trace.Layers {
		o.Layers[i] = showLayer(l)
		if p.inverters[i] == nil {
			continue
		}
		rebuilt, err := p.inverters[i].Invert(ctx, row(l.Activation))
		if err != nil {
			return o, err
		}
		o.Layers[i].Rebuilt = picture.URL(picture.Sample(p.model, rebuilt.Row(0)))
		o.Layers[i].Error = 100 * p.model.RelativeError(row(x), rebuilt)
	}
	return o, nil
}

func (p *Playground) input(e experiment) ([]float32, error) {
	if len(e.Strokes) > 0 {
		return render(e.Strokes, p.model.Schema)
	}
	if e.Sample < 0 || e.Sample >= p.samples.Len() {
		return nil, fmt.Errorf("there is no sample %d", e.Sample)
	}
	return p.samples.Matrix(e.Sample, e.Sample+1).Row(0), nil
}

// showLayer draws the code and the activation on one scale, so that f is seen only to erase.
func showLayer(l net.LayerTrace) layerOutcome {
	const contrast = 0.6 // the largest entry is an outlier, and would leave the rest pale
	limit := contrast * mat.MaxAbs(l.Code)
	o := layerOutcome{
		Projection: picture.URL(picture.Vector(l.Projection, contrast*mat.MaxAbs(l.Projection))),
		Code:       picture.URL(picture.Vector(l.Code, limit)),
		Activation: picture.URL(picture.Vector(l.Activation, limit)),
	}
	for _, v := range l.Activation {
		if v != 0 {
			o.Kept++
		}
	}
	return o
}

func (p *Playground) likeliest(probabilities []float32) []classOutcome {
	const most = 10
	order := make([]int, len(probabilities))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(probabilities[b], probabilities[a]) })
	var classes []classOutcome
	for _, i := range slices.Sorted(slices.Values(order[:min(most, len(order))])) {
		classes = append(classes, classOutcome{p.model.Schema.Classes[i], probabilities[i]})
	}
	return classes
}

func row(x []float32) *net.Matrix { return mat.FromSlice(1, len(x), x) }

// A pursuit has a picture of its matrix in place of the matrix.
type pursuit struct {
	*analysis.Pursuit
	W string
}

func pursue(ctx context.Context, puzzle analysis.Puzzle) (pursuit, error) {
	puzzle.Length = 128 // as many stems as a chart can show
	p, err := puzzle.Pursue(ctx)
	if err != nil {
		return pursuit{}, err
	}
	w := mat.New[float32](p.W.Dims())
	mat.Convert(w, p.W)
	entries := w.Values()
	return pursuit{p, picture.URL(picture.Atom(entries, data.Shape{Height: w.Rows(), Width: w.Cols(), Channels: 1}))}, nil
}
