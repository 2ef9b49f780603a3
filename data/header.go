package data

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// findHeader returns the index of the first row of data.
func (l *layout) findHeader(rows [][]string, o Options) int {
	used := 1 // the width without columns that hold nothing, as after a trailing separator
	for _, row := range rows {
		if len(row) == l.width {
			used = max(used, span(row))
		}
	}
	full := slices.IndexFunc(rows, func(row []string) bool { return span(row) == used || l.mark.isNumber(row[0]) })
	// Failing the first full row, the one above it may be a header that lacks a
	// name. The header of a model's training file needs no guessing.
	for _, guessing := range []bool{false, true} {
		for i := full; i >= max(0, full-1); i-- {
			names := l.asHeader(rows[i], used)
			if names != nil && (o.namedIn(uniqueNames(names), guessing) || guessing && l.isHeader(names, rows[i+1:], o)) {
				l.header, l.width, l.titles = uniqueNames(names), used, i
				return i + 1
			}
		}
	}
	isTitle := func(row []string) bool {
		return strings.HasPrefix(row[0], "#") || span(row) == 1 && (len(row) != l.width || l.mark.isNumber(rows[full][0]))
	}
	for l.titles < full && isTitle(rows[l.titles]) {
		l.titles++
	}
	return l.titles
}

// asHeader returns the names that a row would give n columns, or nil if it does not fit.
func (l *layout) asHeader(row []string, n int) []string {
	names := slices.Clone(row)
	if names[0] == "#" && len(names) > n && l.separator == ' ' { // numpy.savetxt puts "# " first
		names = names[1:]
	}
	names[0] = strings.TrimPrefix(names[0], "# ")
	if named := span(names); named != n && (named != n-1 || n <= 2) {
		return nil
	}
	if len(names) < n {
		names = slices.Insert(names, 0, "") // R leaves out the name of its index
	}
	return names[:n]
}

// isHeader reports whether a row names the columns of the body below it.
func (l *layout) isHeader(row []string, body [][]string, o Options) bool {
	names, categories := o.knownWords()
	var known, recurring, numbers, numeric, wordsAboveNumbers int
	for j, cell := range row {
		recurs, balance := categories[cell], 0
		for _, below := range body[:min(len(body), 200)] {
			if j < len(below) && !isMissingNumber(below[j]) {
				recurs = recurs || below[j] == cell
				balance += 1 - 2*one(l.mark.isWord(below[j]))
			}
		}
		word := l.mark.isWord(cell)
		known += one(word && !recurs && names[strings.ToLower(cell)])
		recurring += one(recurs)
		numbers += one(l.mark.isNumber(cell))
		numeric += one(balance > 0)
		wordsAboveNumbers += one(balance > 0 && word)
	}
	switch {
	case known > 0, len(body) > 0 && l.numbersColumns(row, body[0]):
		return true
	case numeric > 0:
		return 2*wordsAboveNumbers > numeric || wordsAboveNumbers > 0 && numbers == 0
	}
	return numbers == 0 && recurring == 0
}

// namedIn reports whether a header names all of the model's columns, in their places or anywhere.
func (o Options) namedIn(header []string, anywhere bool) bool {
	if o.Schema == nil {
		return false
	}
	index, columns := positions(header), o.Schema.Columns
	if !hasNames(columns) && !slices.Contains(o.Schema.Classes, o.Schema.Label.Name) { // then only the label can tell
		columns = []Column{o.Schema.Label}
	}
	return hasNames(columns) && !slices.ContainsFunc(columns, func(c Column) bool {
		j, ok := index[c.Name]
		return !ok || !anywhere && j+1 != c.Position
	})
}

func hasNames(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Name != "" })
}

// numbersColumns recognises a header of years, wavelengths or pandas's 0, 1, 2, …:
// whole numbers in equal steps, above a row that is unlike them.
func (l *layout) numbersColumns(row, below []string) bool {
	run := func(row []string) (values []int) {
		for _, cell := range row {
			if v, err := strconv.Atoi(cell); err == nil {
				values = append(values, v)
			} else if l.mark.isNumber(cell) {
				return nil
			}
		}
		for k := 1; k < len(values); k++ {
			if step := values[k] - values[k-1]; step <= 0 || step != values[1]-values[0] {
				return nil
			}
		}
		return values
	}
	values := run(row)
	short := len(values) >= 3 && values[0] == 0 && values[1] == 1 && strings.ContainsAny(strings.Join(below, ""), ".,")
	return (short || len(values) >= 6) && len(run(below)) < len(values)
}

// knownWords returns the words that mark a header, in lower case, and those that mark data.
func (o Options) knownWords() (names, categories map[string]bool) {
	names, categories = map[string]bool{strings.ToLower(o.Label): true}, map[string]bool{}
	for _, name := range labelNames {
		names[name] = name != "y" // which also answers a question
	}
	if o.Schema != nil {
		for _, c := range o.Schema.Columns {
			names[strings.ToLower(c.Name)] = true
			for _, category := range c.Categories {
				categories[category] = true
			}
		}
	}
	return names, categories
}

func one(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// uniqueNames turns a, a into a, a.1 as pandas does, so that names can be matched.
func uniqueNames(row []string) []string {
	names, seen := slices.Clone(row), map[string]int{}
	for j, name := range names {
		for seen[names[j]] > 0 {
			names[j] = fmt.Sprintf("%s.%d", name, seen[name])
			seen[name]++
		}
		seen[names[j]]++
	}
	return names
}
