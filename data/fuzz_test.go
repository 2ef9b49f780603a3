package data

import (
	"encoding/json"
	"image/color"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/cstp/cstp/mat"
)

func fuzzFile(f *testing.F, name string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) { checkFile(t, name, content) })
}

// checkFile reports whether arbitrary bytes are accepted as a file. If so, they
// must be finite, survive a split, and read the same under their own schema.
func checkFile(t *testing.T, name, content string) bool {
	read := func(o Options) (s *Set, err error) {
		open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
		err = visitFile(t.Context(), file{"absent/" + name, name, int64(len(content)), false, open}, func(p parts) (err error) {
			s, _, err = o.openParts(t.Context(), p)
			return err
		})
		return s, err
	}
	drain(t, Options{Schema: &Schema{Features: 4, Shape: Shape{2, 2, 1}}}, content)
	s, err := read(Options{})
	if err != nil {
		return false
	}
	rest, _ := s.Split(0.5, 1)
	must(t, mat.CheckFinite(rest.Matrix(0, min(rest.Len(), blockRows(rest.Features())))))
	if again, err := read(model(t, rest)); err != nil || again.Fingerprint() != s.Fingerprint() {
		t.Errorf("%.200q reads otherwise under its own schema: %v", content, err)
	}
	return true
}

func TestRandomTables(t *testing.T) {
	cells := strings.Split(`||0|1|2|1.5|"1,5"|1.234|NA|-|a|A|b|id|label|#|# a|"|"a`+"\nb\"", "|")
	rng := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 2500 {
		var text strings.Builder
		width, separator := 2+rng.IntN(3), string(separators[rng.IntN(len(separators))])
		for range 1 + rng.IntN(5) {
			row := make([]string, width-one(rng.IntN(9) == 0))
			for j := range row {
				row[j] = cells[rng.IntN(len(cells))]
			}
			text.WriteString(strings.Join(row, separator) + "\n")
		}
		accepted += one(checkFile(t, "t", text.String()))
	}
	if accepted < 100 {
		t.Errorf("only %d tables were accepted", accepted)
	}
}

// drain checks that a stream's blocks are finite and as wide as its schema says.
func drain(t *testing.T, o Options, content string) {
	for b, err := range o.StreamFrom(t.Context(), "input", strings.NewReader(content)) {
		if err == nil && (b.X.Cols() != o.Schema.Features || mat.CheckFinite(b.X) != nil) {
			t.Fatalf("a block of %d columns for %d features: %v", b.X.Cols(), o.Schema.Features, mat.CheckFinite(b.X))
		}
	}
}

func FuzzTable(f *testing.F) {
	fuzzFile(f, "t.csv", "id,a,c,label\n1,1.5,red,x\n2,NA,\"b\nc\",y\n3,$4,red,\n", "Title\n\na;b\r\n1,5;x\r\n1.000;y", "1 2 3 4\n5 6 7 8\n", "a\tb\n1\t2\t3\n")
}

func FuzzLIBSVM(f *testing.F) { fuzzFile(f, "t", "+1 1:0.5 3:1 # comment\n-1 qid:2 0:1e3\n2\n") }

func FuzzIDX(f *testing.F) { fuzzFile(f, "t", idx("abcdefgh", 2, 2, 2), gz(idx("abcd", 1, 4))) }

func FuzzNumPy(f *testing.F) {
	fuzzFile(f, "t", npy("<f2", "1, 4", "abcdefgh"), npy("|u1", "1, 1, 2, 5", "abcdefghij"), unzip(f, "testdata/types.zip")["i2-big-F.npy"])
}

func FuzzCIFAR(f *testing.F) { fuzzFile(f, "test_batch.bin", strings.Repeat("\x01", cifarRecord)) }

func FuzzImage(f *testing.F) {
	images := unzip(f, "testdata/images.zip")
	fuzzFile(f, "t", images["LA.png"], images["palette.gif"], images["turn-6.jpg"])
}

func FuzzArchive(f *testing.F) {
	keras, err := os.ReadFile("testdata/keras.npz")
	must(f, err)
	fuzzFile(f, "t", string(keras),
		tree{"x.npy": npy("|u1", "2,", "ab"), "y.npy": npy("<U1", "2,", "a\x00\x00\x00b\x00\x00\x00")}.tar(),
		tree{"x.npy": npy("|u1", "1,", "a"), "y.npy": npy("|b1", "1, 2", "\x00\x01")}.tar(),
		tree{"train/a/1.png": plainPNG(1, 1, color.White)}.tar())
}

// FuzzSchema stands for a model file whose schema has been tampered with.
func FuzzSchema(f *testing.F) {
	f.Add(`{"features":3,"table_width":4,"label":{"name":"y","position":4},"columns":[{"name":"a","position":1,"fill":2},{"name":"c","position":3,"categories":["r","g"]}]}`, "c,a\nr,1\n,\n")
	f.Add(`{"features":2,"first_index":0,"shape":{"height":1,"width":2,"channels":1},"pixels":"unit"}`, "1 0:1\n")
	f.Fuzz(func(t *testing.T, schema, content string) {
		if o := (Options{Schema: new(Schema)}); json.Unmarshal([]byte(schema), o.Schema) == nil {
			drain(t, o, content)
		}
	})
}
