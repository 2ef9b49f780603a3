package data

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// labelNames are the usual names of a label column, the surest first.
var labelNames = []string{"label", "labels", "target", "class", "species", "y"}

// A guess says how a label column was found.
type guess byte

const (
	notGuessed guess = iota
	byName
	byPlace
)

// chosenLabel returns the column that the user named, or −1 if they named none.
func (l *layout) chosenLabel(label string) (int, error) {
	if label == "" {
		return -1, nil
	}
	if j := l.finder()(label); j >= 0 {
		return j, nil
	}
	if p, err := strconv.Atoi(label); err == nil && p >= 1 && p <= l.width {
		return p - 1, nil
	}
	if l.header == nil {
		return -1, fmt.Errorf("no label column %q: the table has no header, so give a position from 1 to %d", label, l.width)
	}
	return -1, fmt.Errorf("no label column %q: give a position from 1 to %d, or one of %s", label, l.width, brief(l.header))
}

// namedLabel returns the column that has a label's usual name, or −1.
func (l *layout) namedLabel() int {
	find := l.finder()
	for _, name := range labelNames {
		if j := find(name); j >= 0 && (name != "y" || find("x") < 0) { // beside x, y is a coordinate
			return j
		}
	}
	return -1
}

// planColumns guesses the label if need be. Only columns that start with numbers
// and no words are parsed as numbers; the others are settled by all their rows.
func (r *tableReader) planColumns() {
	last := r.width - 1
	for j := range r.plan {
		filled := slices.ContainsFunc(r.sample, func(row []string) bool { return !isMissingNumber(row[j]) })
		r.plan[j] = keepWords
		if r.isIndex(j) {
			r.plan[j] = skipCells
		} else if filled && !isIDName(r.name(j)) && !slices.ContainsFunc(r.sample, func(row []string) bool { return r.mark.isWord(row[j]) }) {
			r.plan[j] = parseNumbers
		}
		if filled || r.name(j) != "" {
			last = j
		}
	}
	if r.label < 0 {
		r.label, r.guess = r.namedLabel(), byName
	}
	if r.label < 0 {
		r.label, r.guess = last, byPlace
	}
}

var isIDName = regexp.MustCompile(`^(?i:id|index|uuid|.*[ _.-]id|id[ _.-].*)$|\p{Ll}(Id|ID)$`).MatchString

// A census counts the cells of a column that was kept as words.
type census struct {
	numbers, words          int // cells, apart from missing ones
	distinct, distinctWords int
	fractional              bool
	small                   bool // it holds 0 or 1, or less, where a numbering of classes starts
}

func (r *tableReader) census(c *cells, rows []int32, j int) (n census) {
	for code, cells := range c.frequencies(rows, j) {
		word := c.words[j].words[code]
		if cells == 0 || word == "" {
			continue
		}
		n.distinct++
		if v, err := r.mark.number(word); err == errWord {
			n.words, n.distinctWords = n.words+cells, n.distinctWords+1
		} else if !isMissingNumber(word) {
			n.numbers, n.small = n.numbers+cells, n.small || v <= 1
			n.fractional = n.fractional || float64(v) != math.Trunc(float64(v))
		}
	}
	return n
}

// isText tells a column of text from one of numbers with stray words. Where numbers
// are the majority, the words must be many, and either belong to a short list of
// codes (2, 4, more) or differ from each other as names do.
func (n census) isText() bool {
	many := n.words >= 5 && 10*n.words >= n.numbers
	return n.words > n.numbers || many && !n.fractional && (n.distinct <= 10 || 2*n.distinctWords > n.words)
}

// checkGuess refuses a guessed label that does not look like classes.
func (r *tableReader) checkGuess(n census) error {
	scattered := 5*n.distinct > n.numbers+n.words
	measured := n.fractional && (scattered || n.distinct > 20)
	counted := n.words == 0 && n.distinct > 10 && (scattered || r.guess == byPlace && (!n.small || n.distinct > 100))
	constant := r.guess == byPlace && n.distinct == 1
	if r.guess != notGuessed && (measured || counted || constant || scattered && n.distinct > 20) {
		return fmt.Errorf("the labels are probably not in %s, which has %s: say where they are with -label",
			r.describe(r.label), count(n.distinct, "distinct value"))
	}
	return nil
}

// chooseColumns settles which columns are features, and learns their encoding.
func (r *tableReader) chooseColumns(c *cells, b *batch) error {
	if err := r.checkGuess(r.census(c, b.rows, r.label)); err != nil {
		return err
	}
	var source []int
	var columns []Column
	var leftOut, text []string
	for j := range r.plan {
		if j == r.label {
			continue
		}
		reason, err := r.settle(c, b.rows, j)
		if err != nil {
			return err
		}
		if reason != "" {
			leftOut = append(leftOut, r.describe(j)+" "+reason)
			continue
		}
		column := Column{Name: r.name(j), Position: j + 1}
		if r.plan[j] == keepWords {
			column.Categories, text = []string{}, append(text, r.describe(j))
		}
		source, columns = append(source, j), append(columns, column)
	}
	if columns == nil {
		return errors.New(strings.Join(append([]string{"no column is left to learn from, besides the label"}, leftOut...), "; "))
	}
	if leftOut != nil {
		b.note("left out: %s", brief(leftOut))
	}
	if text != nil {
		b.note("read as categories: %s", brief(text))
	}
	b.schema = Schema{Label: Column{Name: r.name(r.label), Position: r.label + 1}, TableWidth: r.width, DecimalMark: string(r.mark)}
	b.use(newTableStore(c, source, columns, false).fit(b.rows))
	for _, column := range b.schema.Columns {
		b.noteLookalikes(column.Categories)
	}
	return nil
}

// settle returns the reason to leave column j out, if there is one. A column that
// was kept as words but holds numbers is converted, and its plan changed.
func (r *tableReader) settle(c *cells, rows []int32, j int) (reason string, err error) {
	switch r.plan[j] {
	case skipCells:
		return "is an index", nil
	case parseNumbers:
		if j == 0 && r.width > 2 && c.startsWithRowNumbers() {
			return "numbers the rows", nil
		}
		return "", nil
	}
	n := r.census(c, rows, j)
	filled := n.numbers + n.words
	switch mostlyUnique := 2*n.distinct > filled; {
	case filled == 0:
		return "is empty", nil
	case mostlyUnique && isIDName(r.name(j)):
		return "is an ID", nil
	case !n.isText():
		r.plan[j] = parseNumbers
		return "", r.toNumbers(c, j)
	case mostlyUnique && (n.distinct > 20 || n.distinct == len(rows) && n.distinct > 4):
		return "is text that differs in most rows", nil
	}
	return "", nil
}

func (c *cells) startsWithRowNumbers() bool {
	n := len(c.values) / c.width
	for row := range n {
		if c.values[row*c.width] != float32(row+int(c.values[0])) {
			return false
		}
	}
	return n >= 20 && (c.values[0] == 0 || c.values[0] == 1)
}

func (r *tableReader) toNumbers(c *cells, j int) error {
	for row, line := range r.lines {
		word := c.word(row, j)
		v, err := r.mark.number(word)
		if err != nil {
			return r.cellError(line, j, word, err)
		}
		c.values[row*c.width+j] = v
	}
	return nil
}
