package data

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree maps file names to their content.
type tree map[string]string

func (files tree) write(t testing.TB) (dir string) {
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

func (files tree) tar() string {
	var b strings.Builder
	w := tar.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name]))})
		io.WriteString(w, files[name])
	}
	w.Close()
	return b.String()
}

func (files tree) zip() string {
	var b strings.Builder
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		f, _ := w.Create(name)
		io.WriteString(f, files[name])
	}
	w.Close()
	return b.String()
}

func unzip(t testing.TB, path string) tree {
	r, err := zip.OpenReader(path)
	must(t, err)
	defer r.Close()
	files := tree{}
	for _, f := range r.File {
		member, err := f.Open()
		must(t, err)
		b, err := io.ReadAll(member)
		must(t, err)
		files[f.Name] = string(b)
	}
	return files
}

func save(t testing.TB, name, content string) (path string) {
	return filepath.Join(tree{name: content}.write(t), name)
}

func gz(content string) string {
	var b strings.Builder
	w := gzip.NewWriter(&b)
	io.WriteString(w, content)
	w.Close()
	return b.String()
}

func idx(values string, dims ...uint32) string {
	b, _ := binary.Append([]byte{0, 0, 8, byte(len(dims))}, binary.BigEndian, dims)
	return string(b) + values
}

func npy(descr, shape, values string) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }\n", descr, shape)
	return npyMagic + string([]byte{1, 0, byte(len(header)), 0}) + header + values
}

// plainPNG returns an image of one colour.
func plainPNG(height, width int, c color.Color) string {
	m := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	var b bytes.Buffer
	png.Encode(&b, m)
	return b.String()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, o Options, path string) (train, test *Set) {
	t.Helper()
	train, test, err := o.Open(t.Context(), path)
	must(t, err)
	return train, test
}

// show prints a set as in "[1 2]cat [3 4]dog".
func show(s *Set) string {
	if s == nil {
		return "nothing"
	}
	x, samples := s.Matrix(0, s.Len()), make([]string, s.Len())
	for i := range samples {
		samples[i] = fmt.Sprint(x.Row(i)) + s.Classes()[s.Label(i)]
	}
	return strings.Join(samples, " ")
}

// streamed prints a stream as show does a set.
func streamed(t testing.TB, o Options, content string) (string, error) {
	var samples []string
	for b, err := range o.StreamFrom(t.Context(), "input", strings.NewReader(content)) {
		if err != nil {
			return "", err
		}
		for i := range b.X.Rows() {
			samples = append(samples, fmt.Sprint(b.X.Row(i)))
			if b.Labels != nil {
				samples[len(samples)-1] += b.Labels[i]
			}
		}
	}
	return strings.Join(samples, " "), nil
}

// model returns options that hold the schema of s, after a trip through JSON.
func model(t testing.TB, s *Set) Options {
	b, err := json.Marshal(s.Schema())
	must(t, err)
	o := Options{Schema: new(Schema)}
	must(t, json.Unmarshal(b, o.Schema))
	must(t, o.Schema.Validate())
	return o
}

func expect(t testing.TB, got any, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %.300s\nwant %.300s", text, want)
	}
}

func expectWords(t testing.TB, got any, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(fmt.Sprint(got), word) {
			t.Errorf("%q is not in: %v", word, got)
		}
	}
}
