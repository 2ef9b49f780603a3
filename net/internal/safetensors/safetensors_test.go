package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func sample() *File {
	return &File{
		Metadata: map[string]string{"note": `"crc32c":"12345678" é`},
		Tensors: map[string]Tensor{
			"w":     {Shape: []int{2, 2}, F32: []float32{1, -2, 0.5, 3}},
			"index": {Shape: []int{3}, I32: []int32{7, -1, 0}},
			"empty": {Shape: []int{0, 4}, I32: []int32{}},
		},
	}
}

func encode(t testing.TB, f *File) []byte {
	var b bytes.Buffer
	if n, err := f.WriteTo(&b); err != nil || n != int64(b.Len()) {
		t.Fatalf("wrote %d of %d bytes: %v", n, b.Len(), err)
	}
	return b.Bytes()
}

func Example() {
	var b bytes.Buffer
	f := File{Tensors: map[string]Tensor{"w": {Shape: []int{2}, F32: []float32{1, 2}}}}
	f.WriteTo(&b)
	back, err := Read(&b)
	fmt.Println(back.Tensors["w"].F32, err)
	// Output: [1 2] <nil>
}

func TestRoundTrip(t *testing.T) {
	f := sample()
	long := make([]float32, 9*chunk+5)
	for i := range long {
		long[i] = float32(i)
	}
	f.Tensors["a"] = Tensor{Shape: []int{len(long)}, F32: long}
	for pad := range 9 {
		f.Metadata["pad"] = strings.Repeat("x", pad)
		b := encode(t, f)
		if size := binary.LittleEndian.Uint64(b); size%8 != 0 {
			t.Errorf("a header of %d bytes misaligns the values", size)
		}
		if !bytes.Equal(b, encode(t, f)) {
			t.Error("two saves differ")
		}
		if !bytes.HasSuffix(b, []byte{0, 0, 0, 0x3f, 0, 0, 0x40, 0x40}) {
			t.Error("the file does not end with 0.5 and 3, little-endian")
		}
		if back, err := Read(bytes.NewReader(b)); err != nil || !reflect.DeepEqual(back, f) {
			t.Fatalf("the file came back changed: %v", err)
		}
	}
}

func TestAnyDamageIsRefused(t *testing.T) {
	good := encode(t, sample())
	refuse := func(b []byte) {
		if _, err := Read(bytes.NewReader(b)); err == nil {
			t.Fatalf("accepted %q", b)
		}
	}
	refuse(append(bytes.Clone(good), 0))
	for i := range good {
		refuse(good[:i])
		for flip := 1; flip < 256; flip++ {
			if flip&(flip-1) == 0 || flip%15 == 0 {
				bad := bytes.Clone(good)
				bad[i] ^= byte(flip)
				refuse(bad)
			}
		}
	}
}

func TestClaimsGetNoMemory(t *testing.T) {
	text := `{"__metadata__":{"crc32c":"00000000"},"w":{"dtype":"F32","shape":[500000000],"data_offsets":[0,2000000000]}}`
	for _, size := range []int{len(text), maxHeader} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Read(bytes.NewReader(append(binary.LittleEndian.AppendUint64(nil, uint64(size)), text...)))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errCutOff) || used > 2<<20 {
			t.Errorf("error %v after allocating %d bytes", err, used)
		}
	}
}

func TestWrongShapeIsNotWritten(t *testing.T) {
	f := File{Tensors: map[string]Tensor{"w": {Shape: []int{3}, F32: []float32{1}}}}
	if n, err := f.WriteTo(io.Discard); err == nil || n != 0 {
		t.Errorf("wrote %d bytes: %v", n, err)
	}
}

func TestWriteFileKeepsTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	expect := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("the file holds %q, want %q", got, want)
		}
	}
	save := func(text, earlier string, fail error) error {
		return WriteFile(path, func(w io.Writer) error {
			io.WriteString(w, text)
			expect(earlier) // what a kill at this moment would leave
			return fail
		})
	}
	full := errors.New("disk full")
	if err := errors.Join(save("one", "", nil), save("two", "one", nil)); err != nil {
		t.Fatal(err)
	}
	if err := save("three", "two", full); !errors.Is(err, full) {
		t.Errorf("error %v, want %v", err, full)
	}
	expect("two")
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(encode(f, sample()))
	f.Add(encode(f, &File{}))
	f.Fuzz(func(t *testing.T, b []byte) {
		file, err := Read(bytes.NewReader(b))
		if err != nil {
			return
		}
		if back, err := Read(bytes.NewReader(encode(t, file))); err != nil || len(back.Tensors) != len(file.Tensors) {
			t.Errorf("an accepted file does not survive a save: %v", err)
		}
	})
}

func Benchmark200MB(b *testing.B) {
	f := &File{Tensors: map[string]Tensor{"w": {Shape: []int{50e6}, F32: make([]float32, 50e6)}}}
	saved := encode(b, f)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			f.WriteTo(io.Discard)
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			Read(bytes.NewReader(saved))
		}
	})
}
