// Package safetensors writes and reads files of named tensors.
//
// A file is the length of its header as 8 little-endian bytes, the header in
// JSON, and the tensors' values, little-endian and without gaps. To that format
// this package adds one entry of metadata: the CRC-32C of the whole file, taken
// with its own eight digits set to zero. A CRC finds every change within four
// adjacent bytes. It guards against damage, not forgery.
package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
)

// File is the content of a safetensors file.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
}

// Tensor is a row-major array. It is of type I32 if that field is not nil.
type Tensor struct {
	Shape []int
	F32   []float32
	I32   []int32
}

// entry describes a tensor in the header.
type entry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

const (
	metadataKey = "__metadata__"
	checksumKey = "crc32c"
	blankSum    = "00000000"
	maxHeader   = 100_000_000 // as in the reference implementation
	chunk       = 1 << 14     // values converted at a time, to stay in cache
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// count returns the number of values in a tensor, or −1 if its shape is impossible.
func count(shape []int) int {
	n := 1
	for _, d := range shape {
		if d < 0 || d > 0 && n > min(math.MaxInt/4, 1<<40)/d {
			return -1
		}
		n *= d
	}
	return n
}

// sumDigits returns the checksum's place within header, or nil.
func sumDigits(header []byte) []byte {
	_, after, _ := bytes.Cut(header, []byte(`"`+checksumKey+`":"`))
	if len(after) < len(blankSum) {
		return nil
	}
	return after[:len(blankSum)]
}

// WriteTo writes f to w. Equal files give equal bytes.
func (f *File) WriteTo(w io.Writer) (int64, error) {
	names := slices.Sorted(maps.Keys(f.Tensors))
	header, err := f.header(names)
	if err != nil {
		return 0, err
	}
	emit := func(w io.Writer) (int64, error) {
		c := &counter{w: w}
		c.write(header)
		buf := make([]byte, 4*chunk)
		for _, name := range names {
			writeValues(c, buf, f.Tensors[name].F32)
			writeValues(c, buf, f.Tensors[name].I32)
		}
		return c.n, c.err
	}
	sum := crc32.New(castagnoli)
	emit(sum) // a hash never fails
	copy(sumDigits(header), fmt.Sprintf("%08x", sum.Sum32()))
	return emit(w)
}

// header returns all that precedes the values, with a blank checksum.
func (f *File) header(names []string) ([]byte, error) {
	metadata := map[string]string{}
	maps.Copy(metadata, f.Metadata)
	metadata[checksumKey] = blankSum
	fields := map[string]any{metadataKey: metadata}
	var offset int64
	for _, name := range names {
		t := f.Tensors[name]
		n := len(t.F32) + len(t.I32)
		if count(t.Shape) != n || t.F32 != nil && t.I32 != nil || name == metadataKey {
			return nil, fmt.Errorf("cannot write tensor %q of shape %v with %d floats and %d integers", name, t.Shape, len(t.F32), len(t.I32))
		}
		e := entry{"F32", append([]int{}, t.Shape...), [2]int64{offset, offset + 4*int64(n)}}
		if t.I32 != nil {
			e.Type = "I32"
		}
		fields[name], offset = e, e.Offsets[1]
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	text = append(text, bytes.Repeat([]byte{' '}, -len(text)&7)...) // aligns the values to 8 bytes
	if len(text) > maxHeader {
		return nil, fmt.Errorf("a header of %d bytes is over the limit of %d", len(text), maxHeader)
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), nil
}

// A counter counts the bytes written, and keeps the first error.
type counter struct {
	w   io.Writer
	n   int64
	err error
}

func (c *counter) write(b []byte) {
	if c.err == nil {
		n, err := c.w.Write(b)
		c.n, c.err = c.n+int64(n), err
	}
}

func writeValues[T float32 | int32](c *counter, buf []byte, values []T) {
	for part := range slices.Chunk(values, chunk) {
		n, _ := binary.Encode(buf, binary.LittleEndian, part) // buf holds a chunk
		c.write(buf[:n])
	}
}
