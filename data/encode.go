package data

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// A tableStore expands a table's cells into features: one for a column of
// numbers, and one for each category of a column of text.
type tableStore struct {
	*cells
	source  []int // the column of cells for each of columns
	columns []Column
	slots   [][]int // by column and code: the index of a word's category, or −1; nil for numbers
	fixed   bool    // other data shares these columns, so they are never learned again
}

func newTableStore(c *cells, source []int, columns []Column, fixed bool) *tableStore {
	t := &tableStore{c, source, columns, make([][]int, len(columns)), fixed}
	for k, column := range columns {
		if column.Categories == nil {
			continue
		}
		index := positions(column.Categories)
		index[""] = 0 // a missing cell takes the commonest
		for _, word := range c.words[source[k]].words {
			slot, ok := index[word]
			if !ok {
				slot = -1
			}
			t.slots[k] = append(t.slots[k], slot)
		}
	}
	return t
}

// row returns the cells of a row.
func (c *cells) row(i int) []float32 { return c.values[i*c.width:][:c.width] }

func (t *tableStore) read(dst []float32, row int) {
	values, next := t.row(row), 0
	for k, j := range t.source {
		if t.slots[k] == nil {
			if dst[next] = values[j]; isNaN(values[j]) {
				dst[next] = t.columns[k].Fill
			}
			next++
			continue
		}
		oneHot := dst[next:][:len(t.columns[k].Categories)]
		clear(oneHot)
		if slot := t.slots[k][t.code(row, j)]; slot >= 0 {
			oneHot[slot] = 1
		}
		next += len(oneHot)
	}
}

func isNaN(v float32) bool { return v != v }

func (t *tableStore) appendRow(b []byte, row int) []byte {
	for k, j := range t.source {
		if t.slots[k] == nil {
			b = binary.LittleEndian.AppendUint32(b, math.Float32bits(t.row(row)[j]))
		} else {
			b = appendText(b, t.word(row, j))
		}
	}
	return b
}

// gaps counts the cells of a row that are missing, and those in no known category.
func (t *tableStore) gaps(row int) (filled, unseen int) {
	values := t.row(row)
	for k, j := range t.source {
		if t.slots[k] == nil {
			filled += one(isNaN(values[j]))
		} else {
			filled += one(t.word(row, j) == "")
			unseen += one(t.slots[k][t.code(row, j)] < 0)
		}
	}
	return filled, unseen
}

// fit returns t with fills and categories that are learned from the given rows.
func (t *tableStore) fit(rows []int32) *tableStore {
	sums, absent := make([]float64, t.width), make([]int, t.width)
	for _, row := range rows {
		for j, v := range t.row(int(row)) {
			if isNaN(v) {
				absent[j]++
			} else {
				sums[j] += float64(v)
			}
		}
	}
	columns := slices.Clone(t.columns)
	for k, j := range t.source {
		if columns[k].Categories != nil {
			columns[k].Categories = t.commonest(rows, j)
		} else {
			columns[k].Fill = float32(sums[j] / float64(max(1, len(rows)-absent[j])))
		}
	}
	return newTableStore(t.cells, t.source, columns, false)
}

// frequencies counts each word of column j in the given rows, by code.
func (c *cells) frequencies(rows []int32, j int) []int {
	counts := make([]int, len(c.words[j].words))
	for _, row := range rows {
		counts[c.code(int(row), j)]++
	}
	return counts
}

// commonest returns the most frequent words of column j, or only "" if it has none.
func (c *cells) commonest(rows []int32, j int) []string {
	words, counts := c.words[j].words, c.frequencies(rows, j)
	codes := slices.DeleteFunc(upTo(len(words)), func(code int32) bool { return counts[code] == 0 || words[code] == "" })
	slices.SortFunc(codes, func(a, b int32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(words[a], words[b])) })
	list := make([]string, min(max(len(codes), 1), maxCategories))
	for i := range min(len(list), len(codes)) {
		list[i] = words[codes[i]]
	}
	return list
}

// use makes t the store of s.
func (s *Set) use(t *tableStore) {
	s.store, s.schema.Columns, s.schema.Features = t, t.columns, features(t.columns)
}
