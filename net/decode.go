package net

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net/internal/safetensors"
	"github.com/cstp/cstp/net/patch"
	"github.com/cstp/cstp/sparse"
)

// A decoder takes a file apart. It keeps its first error, and returns empty
// values after it.
type decoder struct {
	file *safetensors.File
	err  error
}

func (d *decoder) fail(name string, err error) {
	if err != nil {
		d.err = cmp.Or(d.err, fmt.Errorf("%s: %w", name, err))
	}
}

func (d *decoder) model(format string) (*Model, error) {
	if got := d.file.Metadata["format"]; got != format {
		return nil, fmt.Errorf("%w: its format is %q, not %q", ErrNotModel, got, format)
	}
	if got := d.file.Metadata["format_version"]; got != strconv.Itoa(formatVersion) {
		return nil, fmt.Errorf("its format version is %q, and this release reads up to %d: upgrade cstp", got, formatVersion)
	}
	m := &Model{Scaling: Scaling{d.floats("scaling.mean", 1).F32, d.floats("scaling.scale", 1).F32}}
	var entries []layerEntry
	getJSON(d, "layers", &entries)
	getJSON(d, "settings", &m.Config)
	getJSON(d, "schema", &m.Schema)
	getJSON(d, "history", &m.History)
	getJSON(d, "holdout", &m.Holdout)
	d.fail("layers", within("their number", len(entries), 0, MaxLayers))
	for i := 0; i < len(entries) && d.err == nil; i++ {
		m.Layers = append(m.Layers, d.layer(layerName(i), entries[i]))
	}
	m.Classifier = d.layer("classifier", layerEntry{})
	if d.has("patch.filters") {
		m.Patch = &patch.Layer{Filters: d.matrix("patch.filters")}
		getJSON(d, "patch", &m.Patch.Settings)
	}
	if d.err != nil {
		return nil, d.err
	}
	return m, m.check()
}

func (d *decoder) layer(name string, entry layerEntry) *Layer {
	l := &Layer{K: entry.K}
	if d.has(name + ".w") {
		l.W = Full{d.matrix(name + ".w")}
	} else {
		l.W = d.sparse(name + ".w")
	}
	if d.has(name + ".bias") {
		l.Bias = d.floats(name+".bias", 1).F32
	}
	if d.has(name + ".d") {
		l.D = Full{d.matrix(name + ".d")}
	}
	if entry.DCT && d.err == nil {
		if d.fail(name, within("its width", l.Width(), 1, MaxWidth)); d.err == nil {
			l.D = sparse.NewDCT[float32](l.Width())
		}
	}
	return l
}

func (d *decoder) has(name string) bool {
	_, ok := d.file.Tensors[name]
	return ok
}

func (d *decoder) floats(name string, rank int) safetensors.Tensor {
	t := d.file.Tensors[name]
	if d.fail(name, require(len(t.Shape) == rank && t.I32 == nil, "no float tensor of rank %d", rank)); d.err != nil {
		return safetensors.Tensor{Shape: make([]int, rank)}
	}
	return t
}

func (d *decoder) matrix(name string) *Matrix {
	t := d.floats(name, 2)
	return mat.FromSlice(t.Shape[0], t.Shape[1], t.F32)
}

func (d *decoder) sparse(name string) *sparse.CSR[float32] {
	shape, narrow := d.file.Tensors[name+".shape"].I32, d.file.Tensors[name+".starts"].I32
	if d.fail(name, require(len(shape) == 2, "no such matrix")); d.err != nil {
		return nil
	}
	starts := make([]int, len(narrow))
	for i, start := range narrow {
		starts[i] = int(start)
	}
	c, err := sparse.New(int(shape[0]), int(shape[1]), starts, d.file.Tensors[name+".indices"].I32, d.floats(name+".values", 1).F32)
	d.fail(name, err)
	return c
}

func getJSON[V any](d *decoder, name string, value *V) {
	d.fail(name, json.Unmarshal([]byte(d.file.Metadata[name]), value))
}
