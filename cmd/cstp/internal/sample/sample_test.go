package sample

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"os"
	"testing"

	"github.com/cstp/cstp/data"
)

var update = flag.Bool("update", false, "write mnist.gz")

func TestSampleIsDrawnFromMNIST(t *testing.T) {
	train, test, err := data.Open("../../../../testdata/mnist")
	if err != nil {
		t.Fatal(err)
	}
	var labels, pixels []byte
	for _, set := range []*data.Set{train.Sample(trainSize, 1), test.Sample(testSize, 1)} {
		for i := range set.Len() {
			labels, pixels = append(labels, byte(set.Label(i))), append(pixels, set.Bytes(i)...)
		}
	}
	want := append(labels, pixels...)
	if *update {
		var file bytes.Buffer
		w := gzip.NewWriter(&file)
		_, err := w.Write(want)
		if err := errors.Join(err, w.Close(), os.WriteFile("mnist.gz", file.Bytes(), 0o644)); err != nil {
			t.Fatal(err)
		}
		mnist = file.Bytes()
	}
	if got, err := unpack(); err != nil || !bytes.Equal(got, want) {
		t.Errorf("mnist.gz is stale (%v): run go generate", err)
	}
}
