// Package sample holds a small part of MNIST inside the program.
package sample

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"io"

	"github.com/cstp/cstp/data"
)

//go:generate go test -run TestSampleIsDrawnFromMNIST -update

// Credit names the authors and the licence of the sample.
const Credit = "MNIST is by LeCun, Cortes and Burges (CC BY-SA 3.0)."

// mnist is every digit as a byte, and then every image: first those drawn from
// MNIST's training part, and then those from its test part.
//
//go:embed mnist.gz
var mnist []byte

const trainSize, testSize = 5000, 1000

// MNIST returns the sample's training and test parts.
func MNIST() (train, test *data.Set, err error) {
	raw, err := unpack()
	if err != nil {
		return nil, nil, err
	}
	shape, labels := data.Shape{Height: 28, Width: 28, Channels: 1}, make([]int, trainSize+testSize)
	for i := range labels {
		labels[i] = int(raw[i])
	}
	pixels, cut := raw[len(labels):], trainSize*shape.Size()
	if train, err = data.FromBytes(pixels[:cut], shape, labels[:trainSize]); err != nil {
		return nil, nil, err
	}
	test, err = data.FromBytes(pixels[cut:], shape, labels[trainSize:])
	return train, test, err
}

func unpack() ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(mnist))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(r)
}
