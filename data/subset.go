package data

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// Subset returns a view of the samples at the given indices, in that order.
func (s *Set) Subset(indices []int) *Set {
	out := *s
	out.rows, out.labels = make([]int32, len(indices)), make([]int32, len(indices))
	for i, from := range indices {
		out.rows[i], out.labels[i] = s.rows[from], s.labels[from]
	}
	return &out
}

// Sample returns n random samples in their original order, or s if it has no
// more. Every class is present if n allows, and otherwise keeps its share.
func (s *Set) Sample(n int, seed uint64) *Set {
	if n >= s.Len() {
		return s
	}
	order, _ := s.stratify(seed)
	return s.sorted(order[:max(n, 0)])
}

// Split holds out a random share, from 0 to 1, of every class. A positive share
// holds out at least one sample, except that rest always keeps one of each class.
//
// A table's fills and categories are learned again from rest alone, so that
// nothing of held reaches a model. That is skipped if other data shares them
// already: a model's, a test part, or the other side of an earlier split.
func (s *Set) Split(share float64, seed uint64) (rest, held *Set) {
	order, classes := s.stratify(seed)
	keep := s.Len()
	if share > 0 {
		keep = max(classes, keep-max(1, int(math.Round(min(share, 1)*float64(keep)))))
	}
	rest, held = s.sorted(order[:keep]), s.sorted(order[keep:])
	if t, ok := s.store.(*tableStore); ok && !t.fixed {
		t = t.fit(rest.rows)
		t.fixed = true
		rest.use(t)
		held.use(t)
	}
	return rest, held
}

func (s *Set) sorted(indices []int) *Set {
	slices.Sort(indices)
	return s.Subset(indices)
}

// stratify shuffles the samples so that every prefix is a stratified sample:
// member 0 of each class comes first, and member r of m goes (r+½)/m of the way
// along, however the classes are numbered. It also counts the classes present.
func (s *Set) stratify(seed uint64) (order []int, classes int) {
	size := make([]int, len(s.Classes()))
	for _, class := range s.labels {
		if size[class]++; size[class] == 1 {
			classes++
		}
	}
	shuffled := rand.New(rand.NewPCG(seed, 0)).Perm(s.Len())
	rank := make([]int, len(size))
	place := make([]float64, s.Len())
	order = make([]int, s.Len())
	for k, i := range shuffled {
		class := s.labels[i]
		if order[k] = k; rank[class] > 0 {
			place[k] = (float64(rank[class]) + 0.5) / float64(size[class])
		}
		rank[class]++
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(place[a], place[b]), a-b) })
	for j, k := range order {
		order[j] = shuffled[k]
	}
	return order, classes
}
