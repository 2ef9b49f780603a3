package data

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
)

const npyMagic = "\x93NUMPY"

// The header of a .npy file is a Python dictionary with these three entries.
var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w)(\d*)['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\dL,\s]*)\)`)
	digits   = regexp.MustCompile(`\d+`)
)

func readNPYHeader(c content) (*array, error) {
	// The magic, two bytes of version, and the header's length in two bytes or, from version 2, four.
	var start [12]byte
	if _, err := io.ReadFull(c, start[:10]); err != nil {
		return nil, err
	}
	if version := start[6]; version == 2 || version == 3 {
		if _, err := io.ReadFull(c, start[10:]); err != nil {
			return nil, err
		}
	} else if version != 1 {
		return nil, fmt.Errorf("version %d of the .npy format is unknown", version)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeader {
		return nil, fmt.Errorf("a header of %d bytes is over the limit of %d", length, maxHeader)
	}
	header, err := c.readClaimed(c, int64(length))
	if err != nil {
		return nil, err
	}
	return parseNPYHeader(string(header))
}

func parseNPYHeader(header string) (*array, error) {
	element, order, shape := npyType.FindStringSubmatch(header), npyOrder.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if element == nil || order == nil || shape == nil {
		return nil, fmt.Errorf("the header does not describe a plain array of numbers or text: %.100q", header)
	}
	a := &array{format: "NumPy", kind: element[2][0], order: binary.LittleEndian, fortran: order[1] == "True"}
	if element[1] == ">" {
		a.order = binary.BigEndian
	}
	a.size, _ = strconv.Atoi(element[3]) // a size that is absent or huge is refused below
	switch {
	case a.kind == 'O':
		return nil, errors.New("it holds pickled Python objects, which are not read: save it after astype(float) or astype(str)")
	case a.kind == 'U' && a.size > 0 && a.size <= maxHeader:
		a.size *= 4
	case a.kind == 'S' && a.size > 0 && a.size <= maxHeader:
	case slices.Contains(npyNumbers, element[2]+element[3]):
	default:
		return nil, fmt.Errorf("elements of type %s%s are not read: save it after astype(float)", element[2], element[3])
	}
	for _, text := range digits.FindAllString(shape[1], -1) {
		d, err := strconv.Atoi(text)
		if err != nil || len(a.dims) == 64 {
			return nil, fmt.Errorf("its header claims an impossible shape (%.100s)", shape[1])
		}
		a.dims = append(a.dims, d)
	}
	return a, nil
}

var npyNumbers = []string{"b1", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"}

// halfFloat decodes IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch exponent {
	case 0:
		return sign * math.Ldexp(fraction, -24)
	case 31:
		return math.NaN() // or infinite: both are refused
	}
	return sign * math.Ldexp(1024+fraction, exponent-25)
}
