package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const content = "0123456789"

func ExampleNames() {
	fmt.Println(Names())
	// Output: [cifar-10 fashion-mnist mnist]
}

// serve starts a local server that answers with each handler in turn, and then
// keeps to the last. It returns a source on that server, and a count of requests.
func serve(t *testing.T, handlers ...http.HandlerFunc) (source, *atomic.Int32) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return source{[]string{server.URL + "/"}, []file{{"f.gz", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}}}, &requests
}

func good(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

func text(s string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, s) }
}

func cutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "10")
	io.WriteString(w, content[:4])
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func TestDownloads(t *testing.T) {
	onlyTheRest := func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Range") == "bytes=4-" {
			good(w, r)
		}
	}
	encoded := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		io.WriteString(w, content)
	}
	for _, c := range []struct {
		name     string
		handlers []http.HandlerFunc
		failure  string
	}{
		{"retry", []http.HandlerFunc{http.NotFound, text("<html>"), good}, ""},
		{"redirect", []http.HandlerFunc{http.RedirectHandler("/moved", http.StatusFound).ServeHTTP, good}, ""},
		{"resume", []http.HandlerFunc{cutOff, onlyTheRest}, ""},
		{"no ranges", []http.HandlerFunc{cutOff, text(content)}, ""},
		{"stall", []http.HandlerFunc{silent, good}, ""},
		{"stays packed", []http.HandlerFunc{encoded}, ""},
		{"wrong file", []http.HandlerFunc{text("other")}, "checksum"},
		{"gone", []http.HandlerFunc{http.NotFound}, "404"},
		{"too long", []http.HandlerFunc{text(strings.Repeat("x", 101))}, "over the limit"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, _ := serve(t, c.handlers...)
			dir := t.TempDir()
			var last Progress
			d := downloader{progress: func(p Progress) { last = p }, patience: 500 * time.Millisecond, limit: 100}
			err := d.get(t.Context(), s, dir)
			saved, _ := os.ReadFile(filepath.Join(dir, "f.gz"))
			left, _ := os.ReadDir(dir)
			if c.failure == "" && (err != nil || string(saved) != content || len(left) != 1 || last != Progress{"f.gz", 10, 10, nil}) ||
				c.failure != "" && (!strings.Contains(fmt.Sprint(err), c.failure) || len(left) != 0) {
				t.Errorf("error %v, saved %q, folder %v, progress %v", err, saved, left, last)
			}
		})
	}
}

func TestSecondMirror(t *testing.T) {
	s, _ := serve(t, http.NotFound)
	second, _ := serve(t, good)
	s.mirrors = append(s.mirrors, second.mirrors...)
	d := downloader{progress: func(Progress) {}, patience: time.Minute, limit: 100}
	if err := d.get(t.Context(), s, t.TempDir()); err != nil {
		t.Error(err)
	}
}

// install makes s the only data set, and gives the user an empty cache.
func install(t *testing.T, s source) {
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	shipped := sources
	sources = map[string]source{"local": s}
	t.Cleanup(func() { sources = shipped })
}

func TestCache(t *testing.T) {
	s, requests := serve(t, good)
	install(t, s)
	if _, err := Dir("other"); !errors.Is(err, ErrUnknown) {
		t.Error(err)
	}
	dir, err := Dir("local")
	if !errors.Is(err, ErrMissing) {
		t.Error(err)
	}
	get := func(want int32) {
		t.Helper()
		if got, err := Get(t.Context(), "local", nil); err != nil || got != dir || requests.Load() != want {
			t.Errorf("folder %s after %d requests, want %s after %d: %v", got, requests.Load(), dir, want, err)
		}
	}
	get(1)
	get(1)
	if _, err := Dir("local"); err != nil {
		t.Error(err)
	}
	os.WriteFile(filepath.Join(dir, "f.gz"), []byte("damaged"), 0o666)
	get(2)
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); silent(w, r) })
	install(t, s)
	if _, err := Get(ctx, "local", nil); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestMNISTChecksumsMatchTheShippedFiles(t *testing.T) {
	for _, f := range sources["mnist"].files {
		if err := verify(filepath.Join("../../../../testdata/mnist", f.name), f.sha256); err != nil {
			t.Error(err)
		}
	}
}
