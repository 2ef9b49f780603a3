package data

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

// numbered returns a set whose sample i holds i.
func numbered[L int | string](t *testing.T, labels []L) *Set {
	x := mat.New[float32](len(labels), 1)
	for i := range labels {
		x.Set(i, 0, float32(i))
	}
	s, err := New(x, labels)
	must(t, err)
	return s
}

func classSizes(s *Set) []int {
	sizes := make([]int, len(s.Classes()))
	for i := range s.Len() {
		sizes[s.Label(i)]++
	}
	return sizes
}

func TestClasses(t *testing.T) {
	for labels, want := range map[string]string{
		"26 1 10 2":      "[1 2 10 26] [3 0 2 1]",
		"+1 -1":          "[-1 +1] [1 0]",
		"dog cat 3":      "[3 cat dog] [2 1 0]",
		"1.0 1 2":        "[1 2] [0 0 1]",
		"007 7 1.1 1.10": "[1.1 1.10 007 7] [2 3 0 1]",
	} {
		s := numbered(t, strings.Fields(labels))
		expect(t, fmt.Sprint(s.Classes(), s.labels), want)
	}
	s := numbered(t, []int{3, 1, 2}).Relabel([]string{"2.0", "9", "3"})
	expect(t, fmt.Sprint(s.Classes(), s.labels), "[2.0 9 3 1] [2 3 0]")
}

func TestBadSets(t *testing.T) {
	_, err := New(mat.FromSlice(2, 2, []float32{1, 2, float32(math.Inf(1)), 4}), []int{0, 1})
	expectWords(t, err, "row 1, column 0")
	_, err = New(mat.New[float32](2, 2), []int{0})
	expectWords(t, err, "2 samples but 1 labels")
	_, err = FromBytes(make([]byte, 5), Shape{2, 2, 1}, []int{0})
	expectWords(t, err, "not a whole number")
	_, err = numbered(t, []int{0}).WithShape(Shape{2, 2, 1})
	expectWords(t, err, "has 4 values")
}

func TestSampleAndSplit(t *testing.T) {
	s := numbered(t, slices.Concat(slices.Repeat([]int{0}, 800), slices.Repeat([]int{1}, 199), []int{2}))
	for seed := range uint64(5) {
		expect(t, classSizes(s.Sample(101, seed)), "[80 20 1]")
		expect(t, classSizes(s.Sample(3, seed)), "[1 1 1]")
		rest, held := s.Split(0.25, seed)
		expect(t, fmt.Sprint(classSizes(rest), classSizes(held)), "[600 149 1] [200 50 0]")
		if both := slices.Sorted(slices.Values(slices.Concat(rest.rows, held.rows))); !slices.Equal(both, s.rows) {
			t.Error("the two sides are not a partition")
		}
		_, again := s.Relabel([]string{"2", "0"}).Split(0.25, seed)
		expect(t, show(again), show(held))
		if _, other := s.Split(0.25, seed+1); show(other) == show(held) {
			t.Error("the seed has no effect")
		}
	}
	for share, want := range map[float64]string{0: "[800 199 1]", 1e-9: "[799 199 1]", 1: "[1 1 1]"} {
		rest, _ := s.Split(share, 1)
		expect(t, classSizes(rest), want)
	}
	expect(t, show(s.Subset([]int{999, 5, 800}).Subset([]int{2, 0})), "[800]1 [999]2")
}

func TestFingerprint(t *testing.T) {
	s := numbered(t, []int{0, 0, 1})
	expect(t, s.Relabel([]string{"1", "0"}).Fingerprint(), s.Fingerprint())
	seen := map[string]bool{}
	for _, other := range []*Set{s, s.Subset([]int{1, 0, 2}), s.Subset([]int{0, 1}), numbered(t, []int{0, 1, 1})} {
		seen[other.Fingerprint()] = true
	}
	expect(t, len(seen), "4")
}

func TestBadSchemas(t *testing.T) {
	const table = `"table_width":2,"label":{"position":2},"features":1,`
	for _, text := range []string{
		`{}`,
		`{"features":1,"classes":["a","a"]}`,
		`{"features":1,"shape":{"height":-1,"width":-1,"channels":1}}`,
		`{"features":1,"first_index":-1}`,
		`{` + table + `"columns":[]}`,
		`{` + table + `"columns":[{"position":2}]}`,
		`{` + table + `"columns":[{"position":1,"categories":[]}]}`,
		`{` + table + `"columns":[{"position":1,"categories":["a","b"]}]}`,
	} {
		var s Schema
		must(t, json.Unmarshal([]byte(text), &s))
		if s.Validate() == nil {
			t.Errorf("accepted %s", text)
		}
	}
}
