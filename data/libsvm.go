package data

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A LIBSVM line is a label, then index:value for each feature that is not zero.
// Comments, and rows of zeros that are only a label, may precede the first pair.
var isLIBSVM = regexp.MustCompile(`\A(\s*(#.*|[-+.\w]+)[ \t\r]*\n)*\s*(\S+[ \t]+)?(qid:\d+[ \t]+)?\d+:[-+.\w]+([ \t]+\d+:|[ \t\r]*(#|\n|\z))`).Match

// sparseStore keeps only the values that are not zero.
type sparseStore struct {
	ends    []int // of each row, within indices and values
	indices []int32
	values  []float32
	first   int32 // the index of the first feature
	width   int
}

func (s *sparseStore) row(i int) ([]int32, []float32) {
	start := 0
	if i > 0 {
		start = s.ends[i-1]
	}
	return s.indices[start:s.ends[i]], s.values[start:s.ends[i]]
}

func (s *sparseStore) holds(index int32) bool {
	return index >= s.first && int(index-s.first) < s.width
}

func (s *sparseStore) read(dst []float32, row int) {
	clear(dst)
	indices, values := s.row(row)
	for k, index := range indices {
		if s.holds(index) {
			dst[index-s.first] = values[k]
		}
	}
}

func (s *sparseStore) appendRow(b []byte, row int) []byte {
	indices, values := s.row(row)
	return appendWords(appendWords(appendWords(b, []int32{int32(len(indices))}), indices), values)
}

// gaps counts a row's values that lie outside the width.
func (s *sparseStore) gaps(row int) (filled, unseen int) {
	indices, _ := s.row(row)
	for _, index := range indices {
		unseen += one(!s.holds(index))
	}
	return 0, unseen
}

type libsvmRows struct {
	sparseStore
	labels []string
}

type libsvmReader struct {
	schema *Schema
	libsvmRows
}

func (r *libsvmReader) read(ctx context.Context, text *chunker, parsed func() error) error {
	return parseChunks(ctx, text, parseLIBSVM, func(p libsvmRows) error {
		if len(r.values) > maxValues/2-len(p.values) || len(r.ends) > maxRows {
			return errTooMany
		}
		for _, end := range p.ends {
			r.ends = append(r.ends, len(r.values)+end)
		}
		r.indices, r.values, r.labels = append(r.indices, p.indices...), append(r.values, p.values...), append(r.labels, p.labels...)
		return parsed()
	})
}

func parseLIBSVM(c chunk) (p libsvmRows, err error) {
	for line := range strings.Lines(string(c.text)) {
		line, _, _ = strings.Cut(line, "#")
		if err := p.add(strings.Fields(line)); err != nil {
			return p, fmt.Errorf("line %d: %w", c.line, err)
		}
		c.line++
	}
	return p, nil
}

func (p *libsvmRows) add(fields []string) error {
	if len(fields) == 0 {
		return nil
	}
	label := ""
	if !strings.Contains(fields[0], ":") {
		label, fields = strings.Clone(fields[0]), fields[1:]
	}
	if strings.Contains(label, ",") {
		return fmt.Errorf("%.60q is several labels, but a sample has one class", label)
	}
	last := -1
	for _, field := range fields {
		name, text, _ := strings.Cut(field, ":")
		if name == "qid" {
			continue
		}
		index, indexErr := strconv.Atoi(name)
		value, valueErr := strconv.ParseFloat(text, 64)
		switch {
		case indexErr != nil || valueErr != nil || index < 0 || !finite(float32(value)):
			return fmt.Errorf("%.60q is not an index, a colon and a finite number", field)
		case index > maxFeatures:
			return fmt.Errorf("index %d is over the limit of %d features", index, maxFeatures)
		case index <= last:
			return fmt.Errorf("index %d follows %d, but indices must rise", index, last)
		}
		p.indices, p.values, last = append(p.indices, int32(index)), append(p.values, float32(value)), index
	}
	p.ends, p.labels = append(p.ends, len(p.values)), append(p.labels, label)
	return nil
}

func (r *libsvmReader) flush() (*batch, error) {
	if len(r.ends) == 0 {
		return nil, nil
	}
	st, labels := r.sparseStore, r.labels
	r.libsvmRows = libsvmRows{}

	var schema Schema
	if r.schema != nil {
		schema = *r.schema
	} else if len(st.indices) > 0 {
		first := int(min(slices.Min(st.indices), 1))
		schema = Schema{Features: int(slices.Max(st.indices)) + 1 - first, FirstIndex: &first}
	}
	if st.first, st.width = 1, schema.Features; schema.FirstIndex != nil {
		st.first = int32(*schema.FirstIndex)
	}
	s, err := newSet(&st, len(st.ends), schema)
	if err != nil {
		return nil, err
	}
	s.note("LIBSVM text with indices from %d", st.first)
	// A feature beyond a LIBSVM training file's width was zero throughout it. Any other model's width is exact.
	if k := slices.IndexFunc(st.indices, func(index int32) bool { return !st.holds(index) }); k >= 0 {
		if schema.FirstIndex == nil {
			return nil, fmt.Errorf("index %d is outside the model's features, 1 to %d", st.indices[k], st.width)
		}
		s.note("ignored: features that the training data lacks, such as index %d", st.indices[k])
	}
	return &batch{Set: s, labels: labels, gaps: st.gaps, unlabelled: "start each line with its class"}, nil
}
