package play

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/cstp/cstp/cmd/cstp/internal/sample"
	"github.com/cstp/cstp/net"
)

const address = "127.0.0.1:8123"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// playground serves a small model of a few of the built-in digits.
func playground(t *testing.T, config net.Config) http.Handler {
	train, test, err := sample.MNIST()
	check(t, err)
	m, err := net.Train(t.Context(), train.Sample(100, 0), config)
	check(t, err)
	p, err := New(t.Context(), m, train, test, BuiltIn)
	check(t, err)
	return p.handler(address)
}

func send(h http.Handler, method, url, origin, body string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, url, strings.NewReader(body))
	if origin != "" {
		r.Header.Set("Origin", origin)
	}
	h.ServeHTTP(w, r)
	return w
}

func TestRequests(t *testing.T) {
	const own, easy = "http://" + address, `{"measurements":60,"sparsity":3,"density":1}`
	h := playground(t, net.Config{Layers: []int{16}, Passes: 5})
	for _, c := range []struct {
		method, url, origin, body string
		status                    int
		text                      string
	}{
		{"GET", own + "/", "", "", 200, "Sparse recovery"},
		{"GET", "http://localhost:8123/play.css", "", "", 200, "#pad"},
		{"POST", own + "/model", own, "{}", 200, `"Drawable":true`},
		{"POST", own + "/run", own, `{"sample":3,"k":[2]}`, 200, `"Kept":2`},
		{"POST", own + "/run", own, `{"strokes":[[],[[0.5,0.5]]],"k":[1]}`, 200, `"Rebuilt":"data:image/png`},
		{"POST", own + "/pursue", own, easy, 200, `"Solved":true`},

		{"GET", "http://other.example:8123/", "", "", 403, own},
		{"POST", "http://other.example:8123/pursue", "http://other.example:8123", easy, 403, own},
		{"POST", own + "/pursue", "http://other.example", easy, 403, own},
		{"POST", own + "/pursue", "http://127.0.0.1:8124", easy, 403, own},
		{"POST", own + "/pursue", "null", easy, 403, own},
		{"POST", own + "/pursue", own, strings.Repeat(" ", maxRequest) + easy, 413, "too large"},
		{"POST", own + "/pursue", own, `{"length":1000,"measurements":500,"sparsity":3,"density":1}`, 400, "measurements"},
		{"POST", own + "/run", own, `{"sample":20,"k":[2]}`, 400, "no sample 20"},
		{"POST", own + "/run", own, `{"k":[17]}`, 400, "k must be"},
		{"POST", own + "/run", own, `{"strokes":[[[2,0]]],"k":[2]}`, 400, "on the pad"},
		{"POST", own + "/run", own, `{"strokes":[[]],"k":[2]}`, 400, "points"},
		{"POST", own + "/run", own, `{"k":`, 400, "EOF"},
	} {
		if w := send(h, c.method, c.url, c.origin, c.body); w.Code != c.status || !strings.Contains(w.Body.String(), c.text) {
			t.Errorf("%s %s from %q with %.60q: got %d %.200s", c.method, c.url, c.origin, c.body, w.Code, w.Body)
		}
	}
}

func TestAPatchModelRunsForwardOnly(t *testing.T) {
	h := playground(t, net.Config{Patches: 4, Layers: []int{16}, Passes: 5})
	if about := send(h, "POST", "http://"+address+"/model", "", "{}").Body.String(); !strings.Contains(about, `"Refusal":"the patch layer cannot be inverted`) {
		t.Error("the page is not told why there is no inversion")
	}
	var o outcome
	check(t, json.NewDecoder(send(h, "POST", "http://"+address+"/run", "", `{"k":[3]}`).Body).Decode(&o))
	if len(o.Classes) != 10 || o.Layers[0].Kept != 3 || o.Layers[0].Rebuilt != "" {
		t.Errorf("got %+v", o)
	}
}

// inkExtent returns the longer side of the box around the pixels that are more than faint.
func inkExtent(pixels []float32) int {
	var xs, ys []int
	for i, v := range pixels {
		if v > 64 {
			xs, ys = append(xs, i%28), append(ys, i/28)
		}
	}
	return max(slices.Max(xs)-slices.Min(xs), slices.Max(ys)-slices.Min(ys)) + 1
}

func TestADrawingIsPlacedAsMNISTsDigitsAre(t *testing.T) {
	_, digits, err := sample.MNIST()
	check(t, err)
	var centre point
	var extent float64
	for x, i := digits.Matrix(0, 1000), 0; i < 1000; i++ {
		c := centreOfMass(x.Row(i), 28)
		centre, extent = point{centre[0] + c[0]/1000, centre[1] + c[1]/1000}, extent+float64(inkExtent(x.Row(i)))/1000
	}
	for _, seven := range []stroke{{{0.1, 0.1}, {0.7, 0.1}, {0.3, 0.95}}, {{0.8, 0.02}, {0.86, 0.02}, {0.82, 0.1}}} {
		pixels, err := render([]stroke{seven}, digits.Schema())
		check(t, err)
		c := centreOfMass(pixels, 28)
		if math.Hypot(c[0]-centre[0], c[1]-centre[1]) > 0.2 || math.Abs(float64(inkExtent(pixels))-extent) > 1.5 || slices.Max(pixels) != 255 {
			t.Errorf("centre %v and extent %d; MNIST has %v and %.1f", c, inkExtent(pixels), centre, extent)
		}
	}
}
