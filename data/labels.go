package data

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// classKey identifies a class however its number is written: 1, +1 and 1.0 are
// one class. Codes such as 007 and 1.10 are names, and stay apart from 7 and 1.1.
func classKey(name string) string {
	v, err := strconv.ParseFloat(name, 64)
	padded := len(name) > 1 && name[0] == '0' && name[1] != '.'
	if err != nil || padded || v != math.Trunc(v) || math.Abs(v) >= 1<<53 {
		return name
	}
	return strconv.FormatInt(int64(v), 10)
}

func classKeys(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = classKey(name)
	}
	return keys
}

// compareClasses puts numbers first, by value, and then words.
func compareClasses(a, b string) int {
	value := func(name string) float64 {
		if v, err := strconv.ParseFloat(name, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b))
}

// noteLookalikes points out two words that may be one. They stay apart, since
// case can carry meaning, as in the genotypes Aa and aa.
func (s *Set) noteLookalikes(words []string) {
	seen := map[string]string{}
	for _, word := range words {
		key := strings.ToLower(strings.TrimSuffix(word, "."))
		if other, ok := seen[key]; ok {
			s.note("%.60q and %.60q look alike, but count as different", other, word)
			return
		}
		seen[key] = word
	}
}

// A vocabulary numbers distinct values in order of appearance.
type vocabulary[T comparable] struct {
	words []T
	codes map[T]int32
}

func (v *vocabulary[T]) code(word T) int32 {
	code, ok := v.codes[word]
	if !ok {
		if v.codes == nil {
			v.codes = map[T]int32{}
		}
		code = int32(len(v.words))
		v.codes[word], v.words = code, append(v.words, word)
	}
	return code
}

// withLabels gives s a label for each sample.
func withLabels[L comparable](s *Set, labels []L) (*Set, error) {
	if len(labels) != s.Len() {
		return nil, fmt.Errorf("%d samples but %d labels", s.Len(), len(labels))
	}
	var seen vocabulary[L]
	codes := make([]int32, len(labels))
	for i, label := range labels {
		codes[i] = seen.code(label)
		if len(seen.words) > maxClasses {
			return nil, fmt.Errorf("the labels have more than %d distinct values, the limit on classes", maxClasses)
		}
	}
	names := make([]string, len(seen.words))
	shortest := map[string]string{} // the spelling that names each class
	for i, word := range seen.words {
		names[i] = fmt.Sprint(word)
		key := classKey(names[i])
		if old, ok := shortest[key]; !ok || len(names[i]) < len(old) {
			shortest[key] = names[i]
		}
	}
	s.schema.Classes, s.labels = names, codes
	s.noteLookalikes(names)
	return s.Relabel(slices.SortedFunc(maps.Values(shortest), compareClasses)), nil
}

// Relabel returns s with its classes numbered as in the given list, usually a
// model's, matching them by name. Classes that the list lacks follow at its end.
func (s *Set) Relabel(classes []string) *Set {
	out := *s
	out.schema.Classes = slices.Clone(classes)
	index := positions(classKeys(classes))
	renumber := make([]int32, len(s.Classes()))
	for old, name := range s.Classes() {
		class, ok := index[classKey(name)]
		if !ok {
			class = len(out.schema.Classes)
			out.schema.Classes = append(out.schema.Classes, name)
		}
		renumber[old] = int32(class)
	}
	out.labels = slices.Clone(s.labels)
	for i, old := range s.labels {
		out.labels[i] = renumber[old]
	}
	return &out
}
