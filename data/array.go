package data

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/mat/par"
)

// An array is the content of an IDX or .npy file, with its elements undecoded.
type array struct {
	format  string
	dims    []int
	kind    byte // as in NumPy: b, u, i or f for numbers, S or U for text
	size    int  // bytes in an element
	order   binary.ByteOrder
	fortran bool // the first index varies fastest
	raw     []byte
}

func readArray(ctx context.Context, f file) (a *array, err error) {
	err = f.read(ctx, func(c content) error {
		readHeader := readIDXHeader
		if c.startsWith(npyMagic) {
			readHeader = readNPYHeader
		}
		if a, err = readHeader(c); err != nil {
			return err
		}
		values := 1.0 // a float cannot wrap around
		for _, d := range a.dims {
			values *= float64(d)
		}
		if slices.Contains(a.dims, 0) || values > maxValues {
			return fmt.Errorf("its header claims shape %v, but an array must hold from 1 to %d values", a.dims, maxValues)
		}
		if a.raw, err = c.readClaimed(c, int64(values)*int64(a.size)); err != nil {
			return err
		}
		return c.expectEnd()
	})
	return a, err
}

// idxTypes gives the kind and size of each type code of IDX.
var idxTypes = map[byte][2]byte{8: {'u', 1}, 9: {'i', 1}, 11: {'i', 2}, 12: {'i', 4}, 13: {'f', 4}, 14: {'f', 8}}

// isIDX recognises two zeros, a type code and a number of dimensions.
func isIDX(c content) bool {
	head, _ := c.Peek(4)
	return len(head) == 4 && c.startsWith("\x00\x00") && idxTypes[head[2]][1] > 0 && head[3] > 0
}

func readIDXHeader(c content) (*array, error) {
	if !isIDX(c) {
		return nil, errors.New("it does not start as an IDX or .npy file does")
	}
	magic, _ := c.Peek(4)
	element, dims := idxTypes[magic[2]], make([]int32, 1+int(magic[3]))
	if err := binary.Read(c, binary.BigEndian, dims); err != nil {
		return nil, err
	}
	a := &array{format: "IDX", kind: element[0], size: int(element[1]), order: binary.BigEndian}
	for _, d := range dims[1:] { // the first word was the magic number
		if d < 0 {
			return nil, fmt.Errorf("its header claims a dimension of %d", uint32(d))
		}
		a.dims = append(a.dims, int(d))
	}
	return a, nil
}

// bits returns numeric element i as an unsigned integer.
func (a *array) bits(i int) uint64 {
	switch b := a.raw[i*a.size:]; a.size {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(a.order.Uint16(b))
	case 4:
		return uint64(a.order.Uint32(b))
	default:
		return a.order.Uint64(b)
	}
}

func (a *array) signed(i int) int64 {
	unused := 64 - 8*a.size
	return int64(a.bits(i)) << unused >> unused
}

func (a *array) number(i int) float64 {
	switch {
	case a.kind == 'i':
		return float64(a.signed(i))
	case a.kind != 'f':
		return float64(a.bits(i))
	case a.size == 2:
		return halfFloat(a.bits(i))
	case a.size == 4:
		return float64(math.Float32frombits(uint32(a.bits(i))))
	default:
		return math.Float64frombits(a.bits(i))
	}
}

func (a *array) isText() bool { return a.kind == 'S' || a.kind == 'U' }

// text returns element i as a label.
func (a *array) text(i int) string {
	b := a.raw[i*a.size:][:a.size]
	switch a.kind {
	case 'S':
		return string(bytes.TrimRight(b, "\x00"))
	case 'U':
		var runes []rune
		for ; len(b) > 0; b = b[4:] {
			runes = append(runes, rune(a.order.Uint32(b)))
		}
		return strings.TrimRight(string(runes), "\x00")
	case 'i':
		return strconv.FormatInt(a.signed(i), 10)
	case 'f':
		return strconv.FormatFloat(a.number(i), 'f', -1, max(8*a.size, 32))
	default:
		return strconv.FormatUint(a.bits(i), 10)
	}
}

// offsets returns the distance between samples and the place of each feature
// within one, in elements, along with the samples' shape if they are images.
func (a *array) offsets() (step int, places []int, shape Shape) {
	dims, strides := slices.Clone(a.dims), make([]int, len(a.dims))
	for k, stride := 0, 1; k < len(dims); k++ {
		axis := len(dims) - 1 - k
		if a.fortran {
			axis = k
		}
		strides[axis], stride = stride, stride*dims[axis]
	}
	if len(dims) == 4 && dims[1] <= 4 && dims[3] > 4 { // channels first, as in PyTorch
		dims = []int{dims[0], dims[2], dims[3], dims[1]}
		strides = []int{strides[0], strides[2], strides[3], strides[1]}
	}
	places = []int{0}
	for axis := 1; axis < len(dims); axis++ {
		outer := places
		places = make([]int, 0, len(outer)*dims[axis])
		for _, place := range outer {
			for j := range dims[axis] {
				places = append(places, place+j*strides[axis])
			}
		}
	}
	if len(dims) == 3 || len(dims) == 4 {
		shape = Shape{dims[1], dims[2], len(places) / (dims[1] * dims[2])}
	}
	return strides[0], places, shape
}

// samples returns the slices of a along its first axis.
func (a *array) samples() (*Set, error) {
	if a.isText() || len(a.dims) == 0 {
		return nil, errors.New("samples must be an array of numbers")
	}
	n := a.dims[0]
	if err := (Schema{Features: len(a.raw) / a.size / n}).Validate(); err != nil {
		return nil, err
	}
	step, places, shape := a.offsets()
	width := len(places)
	if a.size == 1 && a.kind != 'i' {
		values := a.raw
		if step != width || !slices.IsSorted(places) {
			values = gather(n, step, places, func(i int) byte { return a.raw[i] })
		}
		return newSet(byteStore{values, width}, n, Schema{Features: width, Shape: shape})
	}
	values := gather(n, step, places, func(i int) float32 { return float32(a.number(i)) })
	s, err := fromMatrix(mat.FromSlice(n, width, values))
	if err != nil {
		return nil, err
	}
	return s.WithShape(shape)
}

// gather returns n samples one after another, reading their elements through at.
func gather[T byte | float32](n, step int, places []int, at func(int) T) []T {
	values := make([]T, n*len(places))
	par.Ranges(n, 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := values[i*len(places):]
			for j, place := range places {
				row[j] = at(i*step + place)
			}
		}
	})
	return values
}

// labels returns a's elements as labels, or the place of the 1 in each one-hot row.
func (a *array) labels() ([]string, error) {
	if len(a.dims) == 0 || len(a.dims) > 2 || a.dims[0] > maxRows || len(a.dims) == 2 && a.dims[1] > maxClasses {
		return nil, fmt.Errorf("an array of shape %v is not a list of labels", a.dims)
	}
	step, places, _ := a.offsets()
	labels := make([]string, a.dims[0])
	for i := range labels {
		if len(places) == 1 {
			labels[i] = a.text(i)
			if labels[i] == "" || !utf8.ValidString(labels[i]) || a.kind == 'f' && !finite(float32(a.number(i))) {
				return nil, fmt.Errorf("the label at index %d, %q, is not a finite number or UTF-8 text", i, labels[i])
			}
			continue
		}
		hot := func(place int) bool { return a.isText() || a.number(i*step+place) != 0 }
		class := slices.IndexFunc(places, hot)
		if class < 0 || slices.ContainsFunc(places[class+1:], hot) {
			return nil, fmt.Errorf("the labels have %d columns, but the row at index %d is not one-hot", len(places), i)
		}
		labels[i] = strconv.Itoa(class)
	}
	return labels, nil
}

// arrayPart is an array of samples, and perhaps one of labels.
type arrayPart struct {
	x file
	y *file
}

func (p arrayPart) load(ctx context.Context, _ Options) (*batch, error) {
	x, err := readArray(ctx, p.x)
	if err != nil {
		return nil, err
	}
	b := &batch{}
	if b.Set, err = x.samples(); err != nil {
		return nil, p.x.blame(err)
	}
	b.note("%s array of shape %v in %s", x.format, x.dims, p.x.name)
	if p.y == nil {
		b.unlabelled = "name the arrays as in x_train and y_train, or train-images and train-labels, and keep them side by side"
		return b, nil
	}
	y, err := readArray(ctx, *p.y)
	if err != nil {
		return nil, err
	}
	if b.labels, err = y.labels(); err == nil && len(b.labels) != b.Len() {
		err = fmt.Errorf("%d labels for the %d samples of %s", len(b.labels), b.Len(), p.x.name)
	}
	b.note("labels in %s", p.y.name)
	return b, p.y.blame(err)
}
