package onnx

// .ci/export.py runs exported models in ONNX's own checker and runtime. These
// tests need neither.

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/cstp/cstp/net"
)

// fields returns the length-delimited fields of a message that have the given number.
func fields(m []byte, number uint64) (found [][]byte) {
	for len(m) > 0 {
		key, n := binary.Uvarint(m)
		value, size := binary.Uvarint(m[n:])
		if m = m[n+size:]; key&7 == 2 {
			if key>>3 == number {
				found = append(found, m[:value])
			}
			m = m[value:]
		}
	}
	return found
}

func TestEncodingMatchesTheProtocolBufferGuide(t *testing.T) {
	if got, want := (message{}).int(1, 150).text(2, "testing"), "\x08\x96\x01\x12\x07testing"; string(got) != want {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestEveryValueIsDefinedOnceAndBeforeItsUse(t *testing.T) {
	for _, name := range []string{"dense", "sparse", "patches"} {
		model, err := net.Load("../testdata/v1-" + name + ".safetensors")
		if err != nil {
			t.Fatal(err)
		}
		graph, defined := network(model), []string{"features"}
		for _, tensor := range fields(graph, 5) {
			defined = append(defined, string(fields(tensor, 8)[0]))
		}
		for _, node := range fields(graph, 1) {
			for _, input := range fields(node, 1) {
				if !slices.Contains(defined, string(input)) {
					t.Errorf("%s: %s is used before it is defined", name, input)
				}
			}
			for _, output := range fields(node, 2) {
				if slices.Contains(defined, string(output)) {
					t.Errorf("%s: %s is defined twice", name, output)
				}
				defined = append(defined, string(output))
			}
		}
		if !slices.Contains(defined, "probabilities") {
			t.Errorf("%s: no output", name)
		}
	}
}

func ExampleWrite() {
	model, err := net.Load("../testdata/v1-dense.safetensors")
	if err != nil {
		log.Fatal(err)
	}
	var file bytes.Buffer
	if err := Write(&file, model); err != nil {
		log.Fatal(err)
	}
	fmt.Println("IR version", file.Bytes()[1])
	// Output: IR version 7
}
