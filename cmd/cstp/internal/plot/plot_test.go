package plot

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

type document struct {
	Texts []string `xml:"text"`
	Lines []struct {
		Points string `xml:"points,attr"`
	} `xml:"polyline"`
}

func parse(t *testing.T, c Chart) (d document) {
	t.Helper()
	svg := c.SVG()
	if err := xml.Unmarshal([]byte(svg), &d); err != nil || strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") {
		t.Fatalf("error %v in\n%s", err, svg)
	}
	return d
}

func TestRoundDataFillsTheFrame(t *testing.T) {
	d := parse(t, Chart{Lines: []Line{{X: []float64{0, 7, 5, 10}, Y: []float64{0, math.NaN(), 0.25, 1}}}})
	want := fmt.Sprintf("%d.0,%d.0 %d.0,%.1f %d.0,%d.0", left, bottom, (left+right)/2, bottom-(bottom-top)/4.0, right, top)
	if d.Lines[0].Points != want {
		t.Errorf("points %s, want %s", d.Lines[0].Points, want)
	}
	if !slices.Contains(d.Texts, "0.6") || !slices.Contains(d.Texts, "8") {
		t.Errorf("ticks %q", d.Texts)
	}
}

func TestLabelsStayText(t *testing.T) {
	const label = `<b class="x">a & b</b>`
	d := parse(t, Chart{Title: label, X: Axis{Label: label}, Y: Axis{Label: label}, Lines: []Line{{Name: label}}, Marks: []Mark{{label, 1}}})
	if n := strings.Count(strings.Join(d.Texts, "\n"), label); n != 5 {
		t.Errorf("the label reads back %d times, want 5", n)
	}
}

func TestEveryPointIsInsideTheFrame(t *testing.T) {
	for _, values := range [][]float64{{0}, {3}, {-2, -2}, {1e-30, 2e-30}, {-1e300, 1e300}, {1, 1 + 1e-15}, {0.3, 97}} {
		for _, whole := range []bool{false, true} {
			s := Axis{Whole: whole}.scale(values, 0, 100)
			for _, v := range values {
				if at := s.at(v); !(at > -1e-6 && at < 100+1e-6) || s.steps > 9 || whole && s.step < 1 {
					t.Errorf("%v of %v is at %v on %+v", v, values, at, s)
				}
			}
		}
	}
}
