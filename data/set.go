package data

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// Set is a list of labelled samples. It never changes, so it is safe for
// concurrent use, and the sets derived from it share its memory.
type Set struct {
	schema Schema
	store  store
	rows   []int32 // the row of store that holds each sample
	labels []int32 // the class of each sample
	notes  []string
}

// A store keeps samples in their most compact form until they are read.
type store interface {
	// read writes the features of a row to dst.
	read(dst []float32, row int)
	// appendRow appends the bytes that identify a row.
	appendRow(b []byte, row int) []byte
}

type byteStore struct {
	values []byte
	width  int
}

func (s byteStore) row(i int) []byte { return s.values[i*s.width:][:s.width:s.width] }

func (s byteStore) read(dst []float32, row int) {
	for j, v := range s.row(row)[:len(dst)] {
		dst[j] = byteValue[v]
	}
}

func (s byteStore) appendRow(b []byte, row int) []byte { return append(b, s.row(row)...) }

// byteValue is a table because a load is quicker than a conversion.
var byteValue = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i)
	}
	return table
}()

type floatStore struct{ x *mat.Dense[float32] }

func (s floatStore) read(dst []float32, row int) { copy(dst, s.x.Row(row)) }

func (s floatStore) appendRow(b []byte, row int) []byte { return appendWords(b, s.x.Row(row)) }

func appendWords[T float32 | int32](b []byte, words []T) []byte {
	b, _ = binary.Append(b, binary.LittleEndian, words) // fails only on types of no fixed size
	return b
}

// newSet returns the n rows of st, as yet without labels.
func newSet(st store, n int, schema Schema) (*Set, error) {
	if n == 0 {
		return nil, errEmpty
	}
	if n > maxRows {
		return nil, fmt.Errorf("%d samples, over the limit of %d", n, maxRows)
	}
	return &Set{schema: schema, store: st, rows: upTo(n)}, schema.Validate()
}

// upTo returns 0, 1, …, n−1.
func upTo(n int) []int32 {
	list := make([]int32, n)
	for i := range list {
		list[i] = int32(i)
	}
	return list
}

// New returns the set whose samples are the rows of x, which it does not copy.
// Each distinct label is a class.
func New[L int | string](x *mat.Dense[float32], labels []L) (*Set, error) {
	s, err := fromMatrix(x)
	if err != nil {
		return nil, err
	}
	return withLabels(s, labels)
}

func fromMatrix(x *mat.Dense[float32]) (*Set, error) {
	if err := mat.CheckFinite(x); err != nil {
		return nil, err
	}
	return newSet(floatStore{x}, x.Rows(), Schema{Features: x.Cols()})
}

// FromBytes returns the set of the 8-bit images that lie one after another in
// pixels, which it does not copy. Each distinct label is a class.
func FromBytes[L int | string](pixels []byte, shape Shape, labels []L) (*Set, error) {
	if err := shape.validate(); err != nil {
		return nil, err
	}
	if len(pixels)%shape.Size() != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %v images", len(pixels), shape)
	}
	s, err := fromPixels(pixels, shape)
	if err != nil {
		return nil, err
	}
	return withLabels(s, labels)
}

func fromPixels(pixels []byte, shape Shape) (*Set, error) {
	size := shape.Size()
	return newSet(byteStore{pixels, size}, len(pixels)/size, Schema{Features: size, Shape: shape})
}

// Len returns the number of samples.
func (s *Set) Len() int { return len(s.rows) }

// Features returns the number of values in a sample.
func (s *Set) Features() int { return s.schema.Features }

// Classes returns the names of the classes. Do not modify them.
func (s *Set) Classes() []string { return s.schema.Classes }

// Label returns the class of sample i, as an index into [Set.Classes].
func (s *Set) Label(i int) int { return int(s.labels[i]) }

// Schema returns what is needed to read other files the way s was read.
func (s *Set) Schema() Schema { return s.schema }

// Notes says how the file was understood and what was left out, a line each.
func (s *Set) Notes() []string { return slices.Clone(s.notes) }

func (s *Set) note(format string, args ...any) {
	s.notes = append(slices.Clip(s.notes), fmt.Sprintf(format, args...))
}

// Read writes the features of sample i to dst, whose length must be [Set.Features].
func (s *Set) Read(dst []float32, i int) {
	if len(dst) != s.Features() {
		panic(fmt.Sprintf("data: cannot read %d features into a slice of %d", s.Features(), len(dst)))
	}
	s.store.read(dst, int(s.rows[i]))
}

// Bytes returns sample i in place, or nil unless the data is 8-bit. Do not modify it.
func (s *Set) Bytes(i int) []byte {
	if st, ok := s.store.(byteStore); ok {
		return st.row(int(s.rows[i]))
	}
	return nil
}

// Matrix returns a copy of samples lo to hi−1, one in each row.
func (s *Set) Matrix(lo, hi int) *mat.Dense[float32] {
	x := mat.New[float32](hi-lo, s.Features())
	par.Ranges(hi-lo, 256, func(from, to int) {
		for i := from; i < to; i++ {
			s.Read(x.Row(i), lo+i)
		}
	})
	return x
}

// Blocks yields copies of a few hundred samples at a time, each with the number
// of its first sample. It ends early if ctx is cancelled, so check ctx.Err after it.
func (s *Set) Blocks(ctx context.Context) iter.Seq2[int, *mat.Dense[float32]] {
	const rows = 600
	return func(yield func(int, *mat.Dense[float32]) bool) {
		for lo := 0; lo < s.Len() && ctx.Err() == nil; lo += rows {
			if !yield(lo, s.Matrix(lo, min(s.Len(), lo+rows))) {
				return
			}
		}
	}
}

// WithShape returns s with its samples taken as images of the given shape.
func (s *Set) WithShape(shape Shape) (*Set, error) {
	out := *s
	out.schema.Shape = shape
	if err := out.schema.Validate(); err != nil {
		return nil, err
	}
	if out.schema.Pixels = bytePixels; shape != (Shape{}) {
		out.schema.Pixels = s.pixelRange()
	}
	return &out, nil
}

func (s *Set) pixelRange() string {
	if _, ok := s.store.(byteStore); ok {
		return bytePixels
	}
	var lowest, highest float32
	row := make([]float32, s.Features())
	for i := range s.Len() {
		s.Read(row, i)
		lowest, highest = min(lowest, slices.Min(row)), max(highest, slices.Max(row))
	}
	switch {
	case lowest >= 0 && highest <= 1:
		return unitPixels
	case lowest >= 0 && highest >= 128 && highest <= 255:
		return bytePixels
	}
	return otherPixels
}

// Fingerprint returns a digest of the samples and their class names, in order.
// It does not depend on how classes are numbered or missing cells are filled.
func (s *Set) Fingerprint() string {
	const chunk = 1024
	keys := classKeys(s.Classes())
	sums := make([][]byte, (s.Len()+chunk-1)/chunk)
	par.For(len(sums), func(c int) {
		h := sha256.New()
		var b []byte
		for i := c * chunk; i < min((c+1)*chunk, s.Len()); i++ {
			b = appendText(s.store.appendRow(b[:0], int(s.rows[i])), keys[s.labels[i]])
			h.Write(b)
		}
		sums[c] = h.Sum(nil)
	})
	sum := sha256.Sum256(slices.Concat(sums...))
	return fmt.Sprintf("%x", sum[:16])
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}
