package net

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/cstp/cstp/net/internal/safetensors"
)

// docs/model-file.md describes the format. A change to it needs a new version, a
// migration from the old one, and a fixture in testdata.
const (
	modelFormat   = "cstp-model"
	formatVersion = 1
)

// ErrNotModel is wrapped by the error for a file that never was a model, as
// opposed to a damaged one.
var ErrNotModel = errors.New("not a cstp model")

// Save writes the model as a safetensors file. If it fails or is killed, an
// earlier file at path is still whole.
func (m *Model) Save(path string) error {
	f, err := m.encode(modelFormat)
	if err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	return writeFile(path, f)
}

// WriteTo writes the bytes that Save would.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	f, err := m.encode(modelFormat)
	if err != nil {
		return 0, err
	}
	return f.WriteTo(w)
}

func writeFile(path string, f *safetensors.File) error {
	return safetensors.WriteFile(path, func(w io.Writer) error {
		_, err := f.WriteTo(w)
		return err
	})
}

// Load reads the model that Save wrote to path.
func Load(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Read reads a model, and refuses one in which any byte has changed.
func Read(r io.Reader) (*Model, error) {
	f, err := safetensors.Read(r)
	if errors.Is(err, safetensors.ErrFormat) {
		return nil, fmt.Errorf("%w: %w", ErrNotModel, err)
	}
	if err != nil {
		return nil, err
	}
	return (&decoder{file: f}).model(modelFormat)
}
