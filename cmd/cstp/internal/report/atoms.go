package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"

	"github.com/cstp/cstp/cmd/cstp/internal/picture"
	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net"
	"github.com/cstp/cstp/net/analysis"
)

// An atomSheet shows some atoms of one layer: as pictures, or for a table as bars.
type atomSheet struct {
	Name     string
	Pictures []template.URL
	Bars     [][]weight
}

type weight struct {
	Feature  string
	Negative bool
	Percent  int // of the atom's largest
}

func (p *page) drawAtoms(context.Context) error {
	if l := p.Model.Patch; l != nil { // layers behind it read pooled features, which make no picture
		shape := data.Shape{Height: l.Patch.Height, Width: l.Patch.Width, Channels: l.Shape.Channels}
		p.Atoms = []atomSheet{p.sheet("Patch layer", l.Filters.RowRange(0, min(48, l.Filters.Rows())), shape)}
		return nil
	}
	n := 8
	if p.Images {
		n = 24
	}
	atoms, err := analysis.Atoms(p.Model, p.ProbeCheck, n)
	for l, rows := range atoms {
		p.Atoms = append(p.Atoms, p.sheet(layerName(l+1), rows, p.Model.Schema.Shape))
	}
	return err
}

func (p *page) sheet(name string, atoms *net.Matrix, shape data.Shape) atomSheet {
	s := atomSheet{Name: name}
	for i := range atoms.Rows() {
		if p.Images {
			s.Pictures = append(s.Pictures, inline(picture.Atom(atoms.Row(i), shape)))
		} else {
			s.Bars = append(s.Bars, p.strongest(atoms.Row(i)))
		}
	}
	return s
}

// strongest returns an atom's few largest weights, in the order of the columns.
func (p *page) strongest(atom []float32) (weights []weight) {
	kept, largest := slices.Clone(atom), float64(mat.MaxAbs(atom))
	mat.TopKAbs(kept, 5)
	for j, w := range kept {
		if w != 0 {
			weights = append(weights, weight{p.features[j], w < 0, int(100 * math.Abs(float64(w)) / largest)})
		}
	}
	return weights
}

// featureNames names the features of a table. Images need none.
func featureNames(s data.Schema) (names []string) {
	for _, c := range s.Columns {
		name := cmp.Or(c.Name, fmt.Sprintf("column %d", c.Position))
		if c.Categories == nil {
			names = append(names, name)
		}
		for _, category := range c.Categories {
			names = append(names, name+" = "+category)
		}
	}
	for s.Shape == (data.Shape{}) && len(names) < s.Features {
		names = append(names, fmt.Sprintf("feature %d", len(names)+1))
	}
	return names
}
