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
	if r.header != nil && slices.ContainsFunc(columns, func(c Column) bool { return c.Name != "" }) {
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
	if r.label < 0 {
		r.label = find(r.schema.Label.Name)
	}
	var absent []string
	for _, c := range columns {
		if j := find(c.Name); j >= 0 {
			r.source = append(r.source, j)
		} else {
			absent = append(absent, fmt.Sprintf("%q", c.Name))
		}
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
