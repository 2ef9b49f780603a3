package data

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cstp/cstp/mat/par"
)

// A CIFAR-10 record is a label byte, then a red, a green and a blue plane.
const (
	cifarPlane  = 32 * 32
	cifarRecord = 1 + 3*cifarPlane
)

var cifarClasses = strings.Fields("airplane automobile bird cat deer dog frog horse ship truck")

// cifarPart is a list of CIFAR-10 batch files.
type cifarPart []file

func (p cifarPart) load(ctx context.Context, _ Options) (*batch, error) {
	pixels, labels := make([][]byte, len(p)), make([][]string, len(p))
	err := par.Try(ctx, len(p), func(i int) error {
		return p[i].read(ctx, func(c content) (err error) {
			pixels[i], labels[i], err = readCIFAR(c)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	s, err := fromPixels(slices.Concat(pixels...), Shape{32, 32, 3})
	if err != nil {
		return nil, err
	}
	s.note("CIFAR-10 binary, from %s", count(len(p), "file"))
	return &batch{Set: s, labels: slices.Concat(labels...)}, nil
}

func readCIFAR(c content) (pixels []byte, labels []string, err error) {
	pixels = make([]byte, 0, min(c.size, maxValues))
	var record [cifarRecord]byte
	for {
		if _, err := io.ReadFull(c, record[:]); err == io.EOF && len(labels) > 0 {
			return pixels, labels, nil
		} else if err != nil {
			return nil, nil, err
		}
		if int(record[0]) >= len(cifarClasses) {
			return nil, nil, fmt.Errorf("record %d has label %d, so this is not CIFAR-10's binary version", len(labels)+1, record[0])
		}
		if len(pixels) > maxValues-cifarRecord {
			return nil, nil, errTooMany
		}
		labels = append(labels, cifarClasses[record[0]])
		var image [3 * cifarPlane]byte
		for p := range cifarPlane {
			image[3*p], image[3*p+1], image[3*p+2] = record[1+p], record[1+cifarPlane+p], record[1+2*cifarPlane+p]
		}
		pixels = append(pixels, image[:]...)
	}
}
