package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
)

var (
	// ErrFormat reports input that this package did not write.
	ErrFormat = errors.New("not a safetensors file with a checksum")
	errCutOff = errors.New("the file is cut off")
)

// Read reads a file from r, up to its end. It refuses one in which any byte has
// changed. Memory grows with the bytes that arrive, never with the header's claims.
func Read(r io.Reader) (*File, error) {
	header, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	digits := sumDigits(header)
	want := string(digits)
	copy(digits, blankSum)
	metadata, entries, err := parseHeader(header[8:])
	if err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	if metadata[checksumKey] != blankSum || digits == nil {
		return nil, ErrFormat
	}
	delete(metadata, checksumKey)

	sum := crc32.New(castagnoli)
	sum.Write(header)
	tensors, err := readTensors(io.TeeReader(r, sum), entries)
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(r, make([]byte, 1)); err != io.EOF {
		return nil, cmp.Or(err, errors.New("the file goes on after its last tensor"))
	}
	if got := fmt.Sprintf("%08x", sum.Sum32()); got != want {
		return nil, fmt.Errorf("the file is damaged: its checksum is %q, not %q", got, want)
	}
	return &File{metadata, tensors}, nil
}

// readHeader returns all that precedes the values.
func readHeader(r io.Reader) ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(r, 9))
	if err != nil {
		return nil, err
	}
	if len(start) < 9 || start[8] != '{' {
		return nil, ErrFormat
	}
	size := binary.LittleEndian.Uint64(start)
	if size < 2 || size > maxHeader {
		return nil, ErrFormat
	}
	rest, err := io.ReadAll(io.LimitReader(r, int64(size-1)))
	if uint64(len(rest)) < size-1 {
		return nil, cmp.Or(err, errCutOff)
	}
	return append(start, rest...), err
}

func parseHeader(text []byte) (metadata map[string]string, entries map[string]entry, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, nil, err
	}
	entries = map[string]entry{}
	for name, field := range fields {
		if name == metadataKey {
			err = json.Unmarshal(field, &metadata)
		} else {
			var e entry
			err = json.Unmarshal(field, &e)
			entries[name] = e
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	return metadata, entries, nil
}

func readTensors(r io.Reader, entries map[string]entry) (map[string]Tensor, error) {
	names := slices.SortedFunc(maps.Keys(entries), func(a, b string) int {
		x, y := entries[a].Offsets, entries[b].Offsets
		return slices.Compare(x[:], y[:])
	})
	tensors := make(map[string]Tensor, len(names))
	buf := make([]byte, 4*chunk)
	var offset int64
	for _, name := range names {
		e := entries[name]
		n := count(e.Shape)
		if n < 0 || e.Offsets != [2]int64{offset, offset + 4*int64(n)} {
			return nil, fmt.Errorf("the header is damaged: tensor %q of shape %v cannot lie at bytes %v", name, e.Shape, e.Offsets)
		}
		t := Tensor{Shape: e.Shape}
		var err error
		switch e.Type {
		case "F32":
			t.F32, err = readValues[float32](r, buf, n, offset)
		case "I32":
			t.I32, err = readValues[int32](r, buf, n, offset)
		default:
			err = fmt.Errorf("type %q is neither F32 nor I32", e.Type)
		}
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		tensors[name], offset = t, e.Offsets[1]
	}
	return tensors, nil
}

// readValues reads n values that start at byte offset. Their slice grows to at
// most eight times what the file has delivered so far.
func readValues[T float32 | int32](r io.Reader, buf []byte, n int, offset int64) ([]T, error) {
	values := []T{}
	for have := 0; have < n; have = len(values) {
		next := min(chunk, n-have)
		if have+next > cap(values) {
			earned := 8 * (offset/4 + int64(have) + chunk)
			values = append(make([]T, 0, min(int64(n), earned)), values...)
		}
		if _, err := io.ReadFull(r, buf[:4*next]); err == io.EOF || err == io.ErrUnexpectedEOF {
			return nil, errCutOff
		} else if err != nil {
			return nil, err
		}
		values = values[:have+next]
		binary.Decode(buf, binary.LittleEndian, values[have:]) // buf holds a chunk
	}
	return values, nil
}
