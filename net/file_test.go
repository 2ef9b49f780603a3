package net

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/cstp/cstp/data"
	"github.com/cstp/cstp/mat"
	"github.com/cstp/cstp/net/internal/safetensors"
)

var addFixtures = flag.Bool("fixtures", false, "write the fixtures of a new format version")

// A fixture is a model file that an earlier release wrote, beside what it predicted then.
type fixture struct{ Input, Probabilities []float32 }

func fixtureFiles() []string { return must(filepath.Glob("testdata/v*.safetensors")) }

func writeFixtures(t *testing.T) {
	x, labels := blobs(90, 36, 3)
	set := must(must(data.New(x, labels)).WithShape(data.Shape{Height: 6, Width: 6, Channels: 1}))
	for name, config := range map[string]Config{
		"dense":   {Layers: []int{8, 6}, Passes: 3, Batch: 10},
		"paper":   {Layers: []int{8, 6}, Recipe: RecipePaper},
		"sparse":  {Layers: []int{8, 6}, Passes: 3, Batch: 10, Density: []float64{0.3}, Dictionary: DictionaryDCT},
		"patches": {Patches: 4, PatchSize: 3, PatchGrid: 2, Flips: true},
	} {
		model, path := must(Train(background, set, config)), fmt.Sprintf("testdata/v%d-%s.safetensors", formatVersion, name)
		expected := must(json.Marshal(fixture{x.Row(0), must(model.Predict(x.RowRange(0, 1))).Row(0)}))
		if err := errors.Join(model.Save(path), os.WriteFile(path+".json", expected, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryFormatVersionOpensAndPredictsAsItDid(t *testing.T) {
	if *addFixtures {
		writeFixtures(t)
	}
	for version := 1; version <= formatVersion; version++ {
		must(os.Stat(fmt.Sprintf("testdata/v%d-dense.safetensors", version)))
	}
	for _, path := range fixtureFiles() {
		var want fixture
		if err := json.Unmarshal(must(os.ReadFile(path+".json")), &want); err != nil {
			t.Fatal(err)
		}
		got := must(must(Load(path)).Predict(mat.FromSlice(1, len(want.Input), want.Input)))
		near(t, path, got, mat.FromSlice(1, len(want.Probabilities), want.Probabilities), 1e-4)
	}
}

func TestAnyChangedOrMissingByteIsRefused(t *testing.T) {
	whole := must(os.ReadFile("testdata/v1-sparse.safetensors"))
	for i := range whole {
		changed := bytes.Clone(whole)
		changed[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{changed, whole[:i]} {
			if _, err := Read(bytes.NewReader(damaged)); err == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
}

// edited returns a fixture after an edit, with its checksum made right again.
func edited(path string, edit func(f *safetensors.File)) []byte {
	f := must(safetensors.Read(bytes.NewReader(must(os.ReadFile(path)))))
	edit(f)
	var file bytes.Buffer
	if _, err := f.WriteTo(&file); err != nil {
		return nil
	}
	return file.Bytes()
}

func TestAWellFormedFileThatIsNoUsableModelIsRefused(t *testing.T) {
	for text, edit := range map[string]func(f *safetensors.File){
		"upgrade cstp":      func(f *safetensors.File) { f.Metadata["format_version"] = "99" },
		"not a cstp model":  func(f *safetensors.File) { delete(f.Metadata, "format") },
		"layers.1.w":        func(f *safetensors.File) { delete(f.Tensors, "layers.1.w") },
		"layer 2: its W is": func(f *safetensors.File) { f.Tensors["layers.1.w"] = f.Tensors["layers.0.w"] },
		"NaN":               func(f *safetensors.File) { f.Tensors["classifier.w"].F32[2] = float32(math.NaN()) },
		"k must be":         func(f *safetensors.File) { f.Metadata["layers"] = `[{"k":9},{"k":1}]` },
	} {
		_, err := Read(bytes.NewReader(edited("testdata/v1-dense.safetensors", edit)))
		wantError(t, err, text)
	}
}

// FuzzModel goes past the checksum, which would stop nearly every mutation: it
// replaces a metadata entry, or the shape and integers of a tensor.
func FuzzModel(f *testing.F) {
	paths := fixtureFiles()
	for i, path := range paths {
		file := must(safetensors.Read(bytes.NewReader(must(os.ReadFile(path)))))
		for name, text := range file.Metadata {
			f.Add(uint8(i), name, text)
		}
		for name := range file.Tensors {
			f.Add(uint8(i), name, "\x02\x03")
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, name, text string) {
		model, err := Read(bytes.NewReader(edited(paths[int(which)%len(paths)], func(f *safetensors.File) {
			tensor, found := f.Tensors[name]
			switch {
			case !found:
				f.Metadata[name] = text
			case tensor.I32 != nil:
				for i := range min(len(text), len(tensor.I32)) {
					tensor.I32[i] = int32(int8(text[i]))
				}
			case len(text) >= 2:
				rows, cols := int(text[0]), int(text[1])
				f.Tensors[name] = safetensors.Tensor{Shape: []int{rows, cols}, F32: make([]float32, rows*cols)}
			}
		})))
		if err != nil || model.Schema.Features > 1<<12 {
			return
		}
		if p, err := model.Predict(mat.New[float32](2, model.Schema.Features)); err == nil && mat.CheckFinite(p) != nil {
			t.Errorf("probabilities %v", p.Row(0))
		}
	})
}
