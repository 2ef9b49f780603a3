package data

import (
	"archive/tar"
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestMNIST(t *testing.T) {
	s, _ := open(t, Options{}, "../testdata/mnist/t10k-images-idx3-ubyte.gz")
	counts, ink := make([]int, 10), 0
	for i := range s.Len() {
		counts[s.Label(i)]++
	}
	for _, v := range s.Bytes(0) {
		ink += int(v)
	}
	expect(t, fmt.Sprint(s.Schema().Shape, counts, s.Label(0), ink), "28x28x1 [980 1135 1032 1010 982 892 958 1028 974 1009] 7 18454")
}

// everyWay opens files as a folder and as each kind of archive.
func everyWay(t *testing.T, files tree, check func(train, test *Set)) {
	wrapped := tree{}
	for name, content := range files {
		wrapped["./top/"+name] = content
	}
	for _, path := range []string{
		files.write(t), save(t, "a.zip", files.zip()), save(t, "a.tar", files.tar()),
		tree{"a.tar.gz": gz(wrapped.tar())}.write(t),
	} {
		check(open(t, Options{}, path))
	}
}

func TestTrainAndTestParts(t *testing.T) {
	x, y, testX, testY := idx("\x01\x02", 2, 1, 1), idx("\x05\x07", 2), idx("\x03", 1, 1, 1), idx("\x07", 1)
	grey := func(v uint8) string { return plainPNG(1, 1, color.Gray{v}) }
	for name, files := range map[string]tree{
		"IDX": {
			"train-images.idx3-ubyte": x, "train-labels.idx1-ubyte": y,
			"t10k-images-idx3-ubyte.gz": testX, "t10k-labels-idx1-ubyte.gz": gz(testY), // one is unpacked, but still named .gz
		},
		"IDX twice": {
			"raw/train-images-idx3-ubyte": x, "raw/train-images-idx3-ubyte.gz": gz(x), "raw/train-labels-idx1-ubyte": y,
			"raw/t10k-images.idx3-ubyte": testX, "raw/t10k-images-idx3-ubyte/t10k-images-idx3-ubyte": testX,
			"raw/t10k-labels-idx1-ubyte": testY, "sample.png": grey(0),
		},
		"NumPy": {
			"X_train.npy": npy("|u1", "2, 1", "\x01\x02"), "y_train.npy": npy("|S1", "2,", "57"),
			"testX.npy": npy("|i1", "1,", "\x03"), "testY.npy": npy("<f4", "1,", "\x00\x00\xe0\x40"),
		},
		"CSV":    {"train.csv": "a,label\n1,5\n2,7\n", "test.csv": "label,a\n7.0,3\n", "README.txt": "hello", "mean.npy": x},
		"LIBSVM": {"pets.train": "5 1:1\n7 1:2\n", "pets.test": "+7 1:3 2:9\n"},
		"images": {
			"train/5/a.png": grey(1), "train/7/deeper/b.PNG": grey(2), "test/7/c.png": plainPNG(3, 2, color.Gray{3}),
			"train/.DS_Store": "?", "train/5/Thumbs.db": "?", "train/.ipynb_checkpoints/a.png": "?", "train/5/._a.png": "?",
		},
	} {
		t.Run(name, func(t *testing.T) {
			everyWay(t, files, func(train, test *Set) {
				expect(t, show(train)+"; "+show(test), "[1]5 [2]7; [3]7")
				expect(t, fmt.Sprint(test.Classes(), test.Label(0)), "[5 7] 1")
			})
		})
	}
}

func TestUnlabelledTestPart(t *testing.T) {
	train, test := open(t, Options{}, tree{"train.csv": "a,label\n1,x\n2,y\n", "test.csv": "a\n3\n"}.write(t))
	expect(t, show(test), "nothing")
	expectWords(t, train.Notes(), "no labels")
}

func TestCIFAR(t *testing.T) {
	record := func(label string) string {
		return label + "\x01\x02" + strings.Repeat("r", 1022) + strings.Repeat("g", 1024) + strings.Repeat("b", 1024)
	}
	files := tree{"data_batch_1.bin": record("\x09") + record("\x00"), "data_batch_2.bin.gz": gz(record("\x03")), "test_batch.bin": record("\x09"), "batches.meta.txt": "airplane"}
	everyWay(t, files, func(train, test *Set) {
		expect(t, fmt.Sprint(train.Classes(), train.labels, test.labels, test.Schema().Shape), "[airplane cat truck] [2 0 1] [2] 32x32x3")
		expect(t, string(train.Bytes(2)[:9]), "\x01gb\x02gbrgb")
	})
}

func TestNumPy(t *testing.T) {
	files := unzip(t, "testdata/types.zip")
	expect(t, len(files), "48")
	for name, content := range files {
		want := make([]int, 24)
		for i := range want {
			want[i] = map[byte]int{'b': i % 2, 'u': i, 'i': -i, 'f': -i}[name[0]]
		}
		got, err := streamed(t, Options{Schema: &Schema{Features: 12}}, content)
		expect(t, fmt.Sprint(name, got, err), fmt.Sprint(name, want[:12], want[12:])+"<nil>")
	}
	train, test := open(t, Options{}, "testdata/keras.npz")
	expect(t, fmt.Sprint(train.Schema().Shape, train.Bytes(1)[:6], train.Classes(), train.labels, test.labels), "2x5x3 [30 40 50 31 41 51] [cat żaba] [1 0] [1]")
	train, _ = open(t, Options{}, "testdata/one-hot.npz")
	expect(t, show(train), "[0.5]2 [1.5]0")
	_, _, err := Open("testdata/pickled.npz")
	expectWords(t, err, "x.npy", "pickled")
}

func TestImagesLookAsInPillow(t *testing.T) {
	files := unzip(t, "testdata/images.zip")
	expect(t, len(files), "36")
	o := Options{Schema: &Schema{Features: 36, Shape: Shape{3, 4, 3}}}
	for name, content := range files {
		if !isImageName(name) {
			continue
		}
		for b, err := range o.StreamFrom(t.Context(), name, strings.NewReader(content)) {
			must(t, err)
			expect(t, b.Names, "["+name+"]")
			for j, want := range []byte(files[name+".rgb"]) {
				if d := b.X.At(0, j) - float32(want); d < -2 || d > 2 {
					t.Fatalf("%s: got %v, want %v", name, b.X.Row(0), []byte(files[name+".rgb"]))
				}
			}
		}
	}
}

func TestImageShapes(t *testing.T) {
	red, grey := color.RGBA{200, 0, 0, 255}, color.Gray{51}
	files := tree{"b/z.png": plainPNG(5, 5, red), "b/notes.webp": "?", "loose.png": plainPNG(1, 1, red)}
	for i := range 300 {
		files[fmt.Sprintf("a/%d.png", i)] = plainPNG(1, 2, grey)
	}
	s, _ := open(t, Options{}, save(t, "a.tar", files.tar()))
	expect(t, fmt.Sprint(s.Len(), s.Schema().Shape, s.Bytes(300)), "301 1x2x3 [200 0 0 200 0 0]") // one image in colour is enough
	expectWords(t, s.Notes(), "notes.webp", "1 image left out")

	s, _ = open(t, Options{Shape: Shape{2, 1, 3}}, tree{"a/strip.png": plainPNG(1, 99, red)}.write(t))
	expect(t, show(s), "[200 0 0 200 0 0]a")

	large := tree{"a/1.png": plainPNG(100, 400, red)}.write(t)
	s, _ = open(t, Options{}, large)
	expect(t, s.Schema().Shape, "32x128x3")
	s, _ = open(t, Options{Shape: Shape{1, 2, 1}}, large)
	expect(t, show(s), "[60 60]a")
	got, err := streamed(t, model(t, s), idx("\x09", 1, 1, 1))
	expect(t, fmt.Sprint(got, err), "[9 9]<nil>")

	s, _ = open(t, Options{Shape: Shape{1, 1, 1}}, save(t, "t.csv", "0.5,a\n1,b\n"))
	got, err = streamed(t, model(t, s), idx("\x33", 1, 1, 1))
	expect(t, fmt.Sprint(got, err), "[0.2]<nil>")

	for pixel, want := range map[string]string{"1": "[0.2]<nil>", "255": "[51]<nil>", "16": "scale is unknown"} {
		s, _ = open(t, Options{Shape: Shape{1, 1, 1}}, save(t, "t.csv", "0,a\n"+pixel+",b\n"))
		expectWords(t, fmt.Sprint(streamed(t, model(t, s), plainPNG(2, 2, grey))), strings.Split(want, "<")...)
	}
}

func TestLinksAreFollowedButNotInCircles(t *testing.T) {
	dir := tree{"a/1.png": plainPNG(1, 1, color.White)}.write(t)
	if os.Symlink("a", filepath.Join(dir, "b")) != nil || os.Symlink("..", filepath.Join(dir, "a", "up")) != nil {
		t.Skip("this system has no symbolic links")
	}
	s, _ := open(t, Options{}, dir)
	expect(t, show(s), "[255]a [255]b")
}

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	const images, labels = "train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"
	x, y := idx("abcdefgh", 2, 2, 2), idx("ab", 2)
	badSum := []byte(gz(x))
	badSum[len(badSum)-5]++
	var tarBomb, zipBomb strings.Builder
	tar.NewWriter(&tarBomb).WriteHeader(&tar.Header{Name: "x.npy", Size: maxUnpacked + 1})
	w := zip.NewWriter(&zipBomb)
	w.CreateRaw(&zip.FileHeader{Name: "x.npy", UncompressedSize64: maxUnpacked + 1})
	w.Close()
	for _, c := range []struct {
		files tree
		want  string
	}{
		{tree{images: "<!DOCTYPE html><p>404", labels: y}, images + ": it is a web page"},
		{tree{images: gz(x)[:25], labels: y}, images + ": the file is cut off"},
		{tree{images: x, labels: y[:6]}, labels + ": the file is cut off"},
		{tree{images: string(badSum), labels: y}, "checksum"},
		{tree{images: x + "!", labels: y}, "more than its header says"},
		{tree{images: x, labels: idx("a", 1)}, "1 labels for the 2 samples"},
		{tree{images: x}, "no labels"},
		{tree{images: idx("", 1000, 1000, 1000)}, "claims 1000000000 bytes"},
		{tree{images: gz(idx("", 1000, 1000, 1000))}, "cut off"},
		{tree{images: idx("", 1<<30, 1<<30, 1<<30)}, "must hold from 1 to"},
		{tree{images: idx("", append(slices.Repeat([]uint32{1 << 30}, 40), 0)...)}, "must hold from 1 to"},
		{tree{"x.npy": npyMagic + "\x02\x00\xff\xff\xff\x7f"}, "over the limit"},
		{tree{"x.npy": npy("<c8", "1,", "12345678")}, "type c8"},
		{tree{"x.npy": npy("<f2", "1, 2", "\x00\x00\x00\x7e")}, "row 0, column 1"},
		{tree{"a.npy": x, "b.npy": y}, "cannot tell which"},
		{tree{"a.tar.gz": gz(tarBomb.String())}, "8 GiB"},
		{tree{"a.zip": zipBomb.String()}, "8 GiB"},
		{tree{"a.npz": tree{"x.npy": x}.zip()[:50]}, "cut off"},
		{tree{"test_batch.bin": "\x01abc"}, "cut off"},
		{tree{"data_batch_1": "pickle"}, "binary version"},
		{tree{"a/1.png": "text"}, "1.png: it is not a PNG"},
		{tree{"a/1.gif": "GIF89a\x00\x20\x00\x20\x00\x00\x00"}, "claims 8192×8192"},
		{tree{"a/1.gif": "GIF89a\xff\xff\xff\xff\x00\x00\x00"}, "outside the limit"},
		{tree{"1.png": plainPNG(1, 1, color.White)}, "a folder for each class"},
		{tree{"a.csv": "1,a", "b.csv": "1,b"}, "several data files"},
		{tree{}, "holds no CSV"},
	} {
		dir := c.files.write(t)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _, err := Open(dir)
		runtime.ReadMemStats(&after)
		expectWords(t, err, dir, c.want)
		if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
			t.Errorf("%v, after allocating %d bytes", err, used)
		}
	}
}

func TestErrorsCanBeTold(t *testing.T) {
	if _, _, err := Open("absent"); !errors.Is(err, os.ErrNotExist) {
		t.Error(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"../testdata/mnist", "testdata/keras.npz"} {
		if _, _, err := (Options{}).Open(ctx, path); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

// BenchmarkFiles reads what testdata/peers/load.py makes.
func BenchmarkFiles(b *testing.B) {
	paths := []string{"../testdata/mnist"}
	if dir := os.Getenv("CSTP_LOAD_DIR"); dir != "" {
		made, _ := filepath.Glob(filepath.Join(dir, "*"))
		paths = append(paths, made...)
	}
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				open(b, Options{}, path)
			}
		})
	}
}
