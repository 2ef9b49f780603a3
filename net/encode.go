package net

import (
	"encoding/json"
	"errors"
	"strconv"

	"github.com/cstp/cstp/net/internal/safetensors"
	"github.com/cstp/cstp/sparse"
)

// layerEntry is what a file says of a hidden layer, beside its tensors.
type layerEntry struct {
	K   int  `json:"k"`
	DCT bool `json:"dct,omitempty"`
}

func layerName(index int) string { return "layers." + strconv.Itoa(index) }

// encode returns the model's file, which shares its weights.
func (m *Model) encode(format string) (*safetensors.File, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	f := &safetensors.File{
		Metadata: map[string]string{"format": format, "format_version": strconv.Itoa(formatVersion)},
		Tensors:  map[string]safetensors.Tensor{},
	}
	putVector(f, "scaling.mean", m.Scaling.Mean)
	putVector(f, "scaling.scale", m.Scaling.Scale)
	entries := make([]layerEntry, len(m.Layers))
	for i, l := range m.Layers {
		entries[i] = putLayer(f, layerName(i), l)
	}
	putLayer(f, "classifier", m.Classifier)
	var patchErr error
	if m.Patch != nil {
		putMatrix(f, "patch.filters", m.Patch.Filters)
		patchErr = putJSON(f, "patch", m.Patch.Settings)
	}
	return f, errors.Join(patchErr, putJSON(f, "layers", entries), putJSON(f, "settings", m.Config),
		putJSON(f, "schema", m.Schema), putJSON(f, "history", m.History), putJSON(f, "holdout", m.Holdout))
}

func putLayer(f *safetensors.File, name string, l *Layer) layerEntry {
	if w, ok := l.W.(*sparse.CSR[float32]); ok {
		putSparse(f, name+".w", w)
	} else {
		putMatrix(f, name+".w", l.W.Dense())
	}
	_, dct := l.D.(*sparse.DCT[float32])
	if l.D != nil && !dct {
		putMatrix(f, name+".d", l.D.Dense())
	}
	if l.Bias != nil {
		putVector(f, name+".bias", l.Bias)
	}
	return layerEntry{l.K, dct}
}

func putVector(f *safetensors.File, name string, v []float32) {
	f.Tensors[name] = safetensors.Tensor{Shape: []int{len(v)}, F32: v}
}

func putMatrix(f *safetensors.File, name string, m *Matrix) {
	if len(m.Values()) != m.Rows()*m.Cols() { // a view of some columns
		m = m.Clone()
	}
	f.Tensors[name] = safetensors.Tensor{Shape: []int{m.Rows(), m.Cols()}, F32: m.Values()}
}

func putSparse(f *safetensors.File, name string, c *sparse.CSR[float32]) {
	rows, cols := c.Dims()
	starts, indices, stored := c.Raw()
	narrow := make([]int32, len(starts))
	for i, start := range starts {
		narrow[i] = int32(start)
	}
	for part, v := range map[string][]int32{".shape": {int32(rows), int32(cols)}, ".starts": narrow, ".indices": indices} {
		if v == nil {
			v = []int32{}
		}
		f.Tensors[name+part] = safetensors.Tensor{Shape: []int{len(v)}, I32: v}
	}
	putVector(f, name+".values", stored)
}

func putJSON[V any](f *safetensors.File, name string, value V) error {
	text, err := json.Marshal(value)
	f.Metadata[name] = string(text)
	return err
}
