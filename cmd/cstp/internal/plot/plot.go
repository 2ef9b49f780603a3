// Package plot draws small line charts as SVG, for a file of their own or for a
// place in an HTML page. Every label is escaped, so it may be a user's text.
package plot

import (
	"fmt"
	"html"
	"math"
	"strings"
	"unicode/utf8"
)

// A Chart is some lines over shared axes.
type Chart struct {
	Title string
	X, Y  Axis
	Lines []Line
	Marks []Mark
}

// An Axis spans its data and the values in Include, widened to round numbers.
type Axis struct {
	Label   string
	Include []float64 // such as 0 and 100, for percentages
	Whole   bool      // ticks only at whole numbers
}

// A Line joins the points (X[i], Y[i]). Those that are not finite are left out.
type Line struct {
	Name string
	X, Y []float64
}

// A Mark is a dashed upright line. Mark i has the colour of line i.
type Mark struct {
	Name string
	X    float64
}

// The layout, in pixels.
const (
	width                    = 560
	left, right, top, bottom = 64, width - 20, 40, 270 // of the frame
	rowHeight, letterWidth   = 20, 7.5                 // of the legend
	mostDots                 = 40                      // on a line
	dashed                   = ` stroke-dasharray="6 4"`
)

// colours stay apart for colour-blind readers too.
var colours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"}

func colour(i int) string { return colours[i%len(colours)] }

// SVG returns the chart as one svg element, which scales to its container.
// It panics if a line's X and Y differ in length.
func (c Chart) SVG() string {
	x, y := c.scales()
	var d drawing
	d.text(width/2, 22, `text-anchor="middle" font-size="15" font-weight="bold"`, c.Title)
	d.axes(x, y, c.X.Label, c.Y.Label)
	for i, m := range c.Marks {
		if finite(m.X) {
			d.stroke(x.at(m.X), top, x.at(m.X), bottom, colour(i), 1.5, dashed)
		}
	}
	for i, l := range c.Lines {
		d.line(l, x, y, colour(i))
	}
	height := d.legend(c)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %g" role="img" aria-label="%s" font-family="sans-serif" font-size="13" fill="#222">`+
		"\n"+`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n", width, height, html.EscapeString(c.Title), d.String())
}

func (c Chart) scales() (x, y scale) {
	var xs, ys []float64
	for _, l := range c.Lines {
		if len(l.X) != len(l.Y) {
			panic(fmt.Sprintf("plot: a line of %d x and %d y values", len(l.X), len(l.Y)))
		}
		xs, ys = append(xs, l.X...), append(ys, l.Y...)
	}
	for _, m := range c.Marks {
		xs = append(xs, m.X)
	}
	return c.X.scale(xs, left, right), c.Y.scale(ys, bottom, top)
}

// A scale puts its first tick at the pixel from, and its last at to.
type scale struct {
	first, step float64
	steps       int
	from, to    float64
}

// scale covers the values with a few steps of 1, 2 or 5 times a power of ten.
func (a Axis) scale(values []float64, from, to float64) scale {
	const mostSteps = 7
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, v := range append(values, a.Include...) {
		if finite(v) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	if lo > hi {
		lo, hi = 0, 1
	}
	if least := max(math.Abs(lo)*1e-3, 1e-9); hi-lo < least { // or the ticks would all read the same
		hi = lo + max(math.Abs(lo)/10, least)
	}
	rough := hi/mostSteps - lo/mostSteps
	if a.Whole {
		rough = max(rough, 1)
	}
	power, step := math.Pow10(int(math.Floor(math.Log10(rough)))), 0.0
	for _, factor := range []float64{10, 5, 2, 1} {
		if factor*power >= rough || step == 0 {
			step = factor * power
		}
	}
	first := math.Floor(lo / step)
	return scale{first, step, int(math.Ceil(hi/step) - first), from, to}
}

func (s scale) tick(i int) float64 { return (s.first + float64(i)) * s.step }

func (s scale) at(v float64) float64 {
	return s.from + (v/s.step-s.first)/float64(s.steps)*(s.to-s.from)
}

func finite(v float64) bool { return v-v == 0 }

type drawing struct{ strings.Builder }

func (d *drawing) text(x, y float64, attributes, text string) {
	fmt.Fprintf(d, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}

func (d *drawing) stroke(x1, y1, x2, y2 float64, colour string, thickness float64, dashes string) {
	fmt.Fprintf(d, `<path d="M%.1f %.1fL%.1f %.1f" stroke="%s" stroke-width="%g"%s/>`+"\n", x1, y1, x2, y2, colour, thickness, dashes)
}

func (d *drawing) axes(x, y scale, xLabel, yLabel string) {
	const grid = "#e2e2e2"
	for i := range x.steps + 1 {
		at := x.at(x.tick(i))
		d.stroke(at, top, at, bottom, grid, 1, "")
		d.text(at, bottom+18, `text-anchor="middle"`, fmt.Sprintf("%.6g", x.tick(i)))
	}
	for i := range y.steps + 1 {
		at := y.at(y.tick(i))
		d.stroke(left, at, right, at, grid, 1, "")
		d.text(left-6, at+4, `text-anchor="end"`, fmt.Sprintf("%.6g", y.tick(i)))
	}
	d.text((left+right)/2, bottom+38, `text-anchor="middle"`, xLabel)
	d.text(-(top+bottom)/2, 16, `text-anchor="middle" transform="rotate(-90)"`, yLabel)
}

func (d *drawing) line(l Line, x, y scale, colour string) {
	var points []string
	for i := range l.X {
		if !finite(l.X[i]) || !finite(l.Y[i]) {
			continue
		}
		px, py := x.at(l.X[i]), y.at(l.Y[i])
		points = append(points, fmt.Sprintf("%.1f,%.1f", px, py))
		if len(l.X) <= mostDots {
			fmt.Fprintf(d, `<circle cx="%.1f" cy="%.1f" r="2.5" fill="%s"/>`+"\n", px, py, colour)
		}
	}
	fmt.Fprintf(d, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2" stroke-linejoin="round"/>`+"\n", strings.Join(points, " "), colour)
}

// legend lists the names under the frame, in as many rows as they need, and
// returns the chart's height.
func (d *drawing) legend(c Chart) float64 {
	const sample, gap = 22, 18
	x, y := float64(left), float64(bottom+62)
	entry := func(name, colour, dashes string) {
		if name == "" {
			return
		}
		length := sample + 6 + letterWidth*float64(utf8.RuneCountInString(name))
		if x > left && x+length > width {
			x, y = left, y+rowHeight
		}
		d.stroke(x, y-4, x+sample, y-4, colour, 2, dashes)
		d.text(x+sample+6, y, `text-anchor="start"`, name)
		x += length + gap
	}
	for i, l := range c.Lines {
		entry(l.Name, colour(i), "")
	}
	if len(c.Marks) > 0 && x > left {
		x, y = left, y+rowHeight
	}
	for i, m := range c.Marks {
		entry(m.Name, colour(i), dashed)
	}
	if x == left { // nothing has a name
		y -= rowHeight
	}
	return y + 12
}
