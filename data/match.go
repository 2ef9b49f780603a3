package data

import (
	"cmp"
	"fmt"
	"slices"
)

// columns returns the model's columns. One that was trained on arrays has a plain column for each feature.
func (r *tableReader) columns() []Column {
	if r.schema.Columns != nil {
		return r.schema.Columns
	}
	columns := make([]Column, r.schema.Features)
	for j := range columns {
		columns[j].Position = j + 1
	}
	return columns
}

// matchColumns finds the model's columns in the file.
func (r *tableReader) matchColumns() (err error) {
	columns := r.columns()
	if r.header != nil && hasNames(columns) {
		err = r.matchByName(columns)
	} else {
		err = r.matchByPosition(columns)
	}
	for k, j := range r.source {
		if j == r.label {
			return fmt.Errorf("%s is one of the model's features, so it cannot be the label", r.describe(j))
		}
		if r.plan[j] = parseNumbers; columns[k].Categories != nil {
			r.plan[j] = keepWords
		}
	}
	return err
}

func (r *tableReader) matchByName(columns []Column) error {
	find := r.finder()
	var absent []string
	taken := map[int]bool{}
	for _, c := range columns {
		if j := find(c.Name); j >= 0 && !taken[j] {
			r.source, taken[j] = append(r.source, j), true
		} else {
			absent = append(absent, fmt.Sprintf("%q", c.Name))
		}
	}
	if j := find(r.schema.Label.Name); r.label < 0 && !taken[j] {
		r.label = j
	}
	if absent != nil {
		return fmt.Errorf("the header lacks columns that the model needs: %s", brief(absent))
	}
	return nil
}

// matchByPosition accepts the training file's columns in their order, with or
// without its label, and with or without the columns that were left out.
func (r *tableReader) matchByPosition(columns []Column) error {
	if r.label < 0 {
		r.label = r.namedLabel()
	}
	var present, features, all []int // indices into the file; positions in the training file
	for j := range r.width {
		if j != r.label && !r.isIndex(j) {
			present = append(present, j)
		}
	}
	for _, c := range columns {
		features = append(features, c.Position)
	}
	label := r.schema.Label.Position
	for p := 1; p <= cmp.Or(r.schema.TableWidth, len(columns)); p++ {
		all = append(all, p)
	}
	forms := [][]int{features, slices.DeleteFunc(slices.Clone(all), func(p int) bool { return p == label })}
	if r.label < 0 && label > 0 {
		forms = append(forms, all, slices.Sorted(slices.Values(append(slices.Clone(features), label))))
	}
	forms = slices.CompactFunc(slices.DeleteFunc(forms, func(f []int) bool { return len(f) != len(present) }), slices.Equal)
	if len(forms) != 1 {
		return fmt.Errorf("cannot match its %s with the model's %d: give it the training file's header, or name a label column with -label",
			count(len(present), "column"), len(columns))
	}
	for k, p := range forms[0] {
		if p == label {
			r.label = present[k]
		} else if _, ok := slices.BinarySearch(features, p); ok {
			r.source = append(r.source, present[k])
		}
	}
	return nil
}

// Conform returns s as the model with the given schema expects it, even if s was
// opened without that schema: a table's columns take the model's order, fills and
// categories, and the classes are numbered as by [Set.Relabel].
func (s *Set) Conform(schema Schema) (*Set, error) {
	out := s.Relabel(schema.Classes)
	if t, ok := s.store.(*tableStore); ok && schema.Columns != nil {
		byName := hasNames(t.columns) && hasNames(schema.Columns)
		key := func(c Column) string {
			if !byName {
				c.Name = ""
			}
			return fmt.Sprint(c.Categories != nil, cmp.Or(c.Name, fmt.Sprint(c.Position)))
		}
		own := map[string]int{}
		for k, c := range t.columns {
			own[key(c)] = t.source[k]
		}
		source := make([]int, len(schema.Columns))
		for k, c := range schema.Columns {
			if source[k], ok = own[key(c)]; !ok {
				return nil, fmt.Errorf("the table has nothing like the model's column %d %q: open it with the model's schema", c.Position, c.Name)
			}
		}
		out.use(newTableStore(t.cells, source, schema.Columns, true))
	}
	if out.Features() != schema.Features {
		return nil, fmt.Errorf("the samples have %s, but the model takes %d", count(out.Features(), "feature"), schema.Features)
	}
	return out, nil
}
