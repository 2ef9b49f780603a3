package data

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// A layout is what the first rows of a table show: its separator, its decimal
// mark, and whether titles and a header precede the data.
type layout struct {
	separator rune
	mark      decimalMark
	width     int
	header    []string   // nil if there is none
	titles    int        // rows skipped above the header
	sample    [][]string // the first rows of data
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
	return r
}

// firstRows returns up to n rows that are not blank, and the offset of each.
// It passes over malformed ones, which are reported when the table is parsed.
func firstRows(text []byte, separator rune, n int) (rows [][]string, offsets []int) {
	r := newCSVReader(text, separator)
	for len(rows) < n && int(r.InputOffset()) < len(text) {
		offset := int(r.InputOffset())
		row, err := r.Read()
		if err != nil {
			row = []string{string(text[offset:r.InputOffset()])}
		}
		for j := range row {
			row[j] = strings.TrimSpace(row[j])
		}
		if span(row) > 0 {
			rows, offsets = append(rows, row), append(offsets, offset)
		}
	}
	return rows, append(offsets, int(r.InputOffset()))
}

// span returns the length of a row without the empty cells at its end.
func span(row []string) int {
	n := len(row)
	for n > 0 && strings.TrimSpace(row[n-1]) == "" {
		n--
	}
	return n
}

// commonWidth returns the most frequent length of the rows, and its frequency.
// One cell is no evidence of a separator, so any other length comes first.
func commonWidth(rows [][]string) (width, frequency int) {
	seen := map[int]int{}
	width = 1
	for _, row := range rows {
		if seen[len(row)]++; len(row) > 1 && seen[len(row)] >= frequency {
			width, frequency = len(row), seen[len(row)]
		}
	}
	return width, frequency
}

const separators = "\t;|, "

// findSeparator returns the one that cuts the most rows alike. Commas and spaces
// also occur within cells, so they lose ties.
func findSeparator(text []byte) rune {
	best, most := ',', 0
	for _, separator := range separators {
		rows, _ := firstRows(text, separator, 50)
		if _, frequency := commonWidth(rows); frequency > most && (separator != ' ' || 2*most <= len(rows)-1) {
			best, most = separator, frequency
		}
	}
	return best
}

// findLayout consumes all that precedes the first row of data.
func findLayout(text *chunker, o Options) (*layout, error) {
	for line := range bytes.Lines(text.head()) {
		for _, separator := range separators {
			if len(line) >= maxFeatures && bytes.Count(line, []byte{byte(separator)}) >= maxFeatures {
				return nil, fmt.Errorf("a row is over the limit of %d columns", maxFeatures)
			}
		}
	}
	l := &layout{separator: findSeparator(text.head())}
	rows, offsets := firstRows(text.head(), l.separator, 1000)
	if len(rows) == 0 {
		return nil, errEmpty
	}
	l.width, _ = commonWidth(rows)
	if o.Schema != nil {
		l.mark = decimalMark(o.Schema.DecimalMark)
	}
	l.mark = findDecimalMark(rows, l.separator, l.mark)
	start := l.findHeader(rows, o)
	text.take(offsets[start])
	l.sample = slices.DeleteFunc(rows[start:], func(row []string) bool { return len(row) < l.width })
	return l, nil
}

func (l *layout) name(j int) string {
	if l.header == nil {
		return ""
	}
	return l.header[j]
}

// describe names column j for a message.
func (l *layout) describe(j int) string {
	if l.name(j) == "" {
		return fmt.Sprintf("column %d", j+1)
	}
	return fmt.Sprintf("column %d (%.60q)", j+1, l.name(j))
}

// isIndex recognises the row numbers that pandas and R put first.
func (l *layout) isIndex(j int) bool {
	return l.header != nil && (j == 0 && l.name(j) == "" || l.name(j) == "Unnamed: 0")
}

// finder returns a function that finds a column by name, in any case if need be, or returns −1.
func (l *layout) finder() func(name string) int {
	exact, folded := positions(l.header), map[string]int{}
	for j, name := range slices.Backward(l.header) {
		folded[strings.ToLower(name)] = j
	}
	return func(name string) int {
		if j, ok := exact[name]; ok {
			return j
		}
		if j, ok := folded[strings.ToLower(name)]; ok {
			return j
		}
		return -1
	}
}

func (l *layout) String() string {
	text := fmt.Sprintf("a table of %s separated by %q", count(l.width, "column"), l.separator)
	if l.mark == "," {
		text += ", with decimal commas"
	}
	if l.header == nil {
		text += ", without a header"
	}
	if l.titles > 0 {
		text += ", below " + count(l.titles, "skipped line")
	}
	return text
}
