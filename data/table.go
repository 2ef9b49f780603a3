package data

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// A table is read in three steps. Its first rows give the layout (layout.go,
// header.go) and a plan for each column. All rows are then parsed into one
// float32 a cell, with words stored as codes (this file). Last, the columns are
// matched with a model's (match.go) or chosen afresh (columns.go), and a
// tableStore expands cells into features as they are read (encode.go).

// A columnPlan says how the cells of a column are parsed.
type columnPlan byte

const (
	skipCells columnPlan = iota
	parseNumbers
	keepWords
)

// cells holds a table's rows. A missing number is NaN. A word is its code in the
// column's vocabulary, in the bits of the float, and a missing word is "".
type cells struct {
	width  int
	values []float32
	words  []vocabulary[string]
}

func (c *cells) code(row, j int) uint32 { return math.Float32bits(c.values[row*c.width+j]) }
func (c *cells) word(row, j int) string { return c.words[j].words[c.code(row, j)] }

type tableReader struct {
	*layout
	schema    *Schema // nil if the columns are to be chosen
	streaming bool
	plan      []columnPlan
	label     int   // −1 if there is none
	guess     guess // how the label was found
	source    []int // the file's column for each of the schema's

	// Rows gathered since the last flush.
	blocks [][]float32
	words  []vocabulary[string]
	lines  []int
}

func newTableReader(text *chunker, o Options, streaming bool) (*tableReader, error) {
	l, err := findLayout(text, o)
	if err != nil {
		return nil, err
	}
	text.quoted = true
	r := &tableReader{layout: l, schema: o.Schema, streaming: streaming, plan: make([]columnPlan, l.width)}
	if r.label, err = l.chosenLabel(o.Label); err != nil {
		return nil, err
	}
	if r.schema != nil {
		err = r.matchColumns()
	} else {
		r.planColumns()
	}
	if r.label >= 0 {
		r.plan[r.label] = keepWords
	}
	return r, err
}

// parsedRows is a chunk whose words still await their codes.
type parsedRows struct {
	values []float32
	words  []string
	lines  []int
}

func (r *tableReader) read(ctx context.Context, text *chunker, parsed func() error) error {
	var worded []int
	for j, plan := range r.plan {
		if plan == keepWords {
			worded = append(worded, j)
		}
	}
	return parseChunks(ctx, text, r.parse, func(p parsedRows) error {
		if r.words == nil {
			r.words = make([]vocabulary[string], r.width)
		}
		for k, word := range p.words {
			row, j := k/len(worded), worded[k%len(worded)]
			p.values[row*r.width+j] = math.Float32frombits(uint32(r.words[j].code(word)))
		}
		r.blocks, r.lines = append(r.blocks, p.values), append(r.lines, p.lines...)
		if n := len(r.lines); n > maxRows || n > maxValues/r.width {
			return errTooMany
		}
		return parsed()
	})
}

func (r *tableReader) parse(c chunk) (p parsedRows, err error) {
	rows := newCSVReader(c.text, r.separator)
	rows.ReuseRecord = true
	for {
		row, err := rows.Read()
		if err == io.EOF {
			return p, nil
		} else if err != nil {
			bad := err.(*csv.ParseError) // reading memory cannot fail otherwise
			return p, fmt.Errorf("line %d: %w", c.line+bad.StartLine-1, bad.Err)
		}
		line, _ := rows.FieldPos(0)
		line += c.line - 1
		if filled := span(row); filled == 0 {
			continue
		} else if filled > r.width || len(row) < r.width {
			return p, fmt.Errorf("line %d has %s, but the table has %s", line, count(len(row), "cell"), count(r.width, "column"))
		}
		if p.values == nil { // the other rows are probably as long as this one
			p.values = make([]float32, 0, (1+len(c.text)/int(rows.InputOffset()))*r.width*9/8)
		}
		for j, plan := range r.plan {
			var v float32
			switch plan {
			case parseNumbers:
				if v, err = r.mark.number(row[j]); err != nil {
					return p, r.cellError(line, j, row[j], err)
				}
			case keepWords:
				word := strings.TrimSpace(row[j])
				if isMissing(word) {
					word = ""
				}
				p.words = append(p.words, strings.Clone(word)) // lets go of the rest of the row
			}
			p.values = append(p.values, v)
		}
		p.lines = append(p.lines, line)
	}
}

func (r *tableReader) cellError(line, j int, cell string, cause error) error {
	return fmt.Errorf("line %d, %s: %.60q %w", line, r.describe(j), cell, cause)
}

func (r *tableReader) flush() (*batch, error) {
	if len(r.lines) == 0 {
		return nil, nil
	}
	c := &cells{r.width, slices.Concat(r.blocks...), r.words}
	defer func() { r.blocks, r.words, r.lines = nil, nil, nil }()

	b := &batch{Set: &Set{rows: upTo(len(r.lines))}, unlabelled: "name the column that holds them with -label"}
	b.note("%v", r.layout)
	r.takeLabels(c, b)
	if r.schema != nil {
		b.schema, b.store = *r.schema, newTableStore(c, r.source, r.columns(), true)
	} else if err := r.chooseColumns(c, b); err != nil {
		return nil, err
	}
	if err := r.countGaps(b); err != nil {
		return nil, err
	}
	return b, b.schema.Validate()
}

// takeLabels reads the label column. Only a stream keeps the rows that have none.
func (r *tableReader) takeLabels(c *cells, b *batch) {
	if r.label < 0 {
		return
	}
	b.note("labels in %s", r.describe(r.label))
	unlabelled := func(row int32) bool { return c.word(int(row), r.label) == "" }
	if kept := slices.DeleteFunc(slices.Clone(b.rows), unlabelled); !r.streaming && len(kept) > 0 && len(kept) < b.Len() {
		b.note("%s left out for lack of a label, the first on line %d", count(b.Len()-len(kept), "row"), r.lines[slices.IndexFunc(b.rows, unlabelled)])
		b.rows = kept
	}
	b.labels = make([]string, b.Len())
	for i, row := range b.rows {
		b.labels[i] = c.word(int(row), r.label)
	}
}

// countGaps notes the cells that are missing, or in no known category.
func (r *tableReader) countGaps(b *batch) error {
	t := b.store.(*tableStore)
	b.gaps = t.gaps
	filled, unseen := 0, 0
	for _, row := range b.rows {
		f, u := t.gaps(int(row))
		if f > 0 && b.schema.Columns == nil {
			return fmt.Errorf("line %d has a missing cell, and the model's training data was not a table, so it has no value to fill in", r.lines[row])
		}
		filled, unseen = filled+f, unseen+u
	}
	if filled > 0 {
		b.note("%s filled with the training data's mean or commonest category", count(filled, "missing cell"))
	}
	if unseen > 0 {
		b.note("%s in a rare or new category, read as none of the known ones", count(unseen, "cell"))
	}
	return nil
}
