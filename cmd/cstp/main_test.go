package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cstp/cstp/net"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func cstpWith(ctx context.Context, stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(ctx, args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

// cstp runs a command line that must end with the given status and print the given texts.
func cstp(t *testing.T, status int, line string, texts ...string) outcome {
	t.Helper()
	o := cstpWith(context.Background(), "", strings.Fields(line)...)
	if o.status != status {
		t.Fatalf("cstp %s: status %d, want %d\n%s", line, o.status, status, o.stderr)
	}
	for _, text := range texts {
		if !strings.Contains(o.stdout+o.stderr, text) {
			t.Errorf("cstp %s: no %q in\n%s%s", line, text, o.stdout, o.stderr)
		}
	}
	return o
}

func writeText(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// inTableFolder moves to an empty folder, and writes table.csv there: three
// classes that the column a tells apart.
func inTableFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	rng, table := rand.New(rand.NewPCG(1, 1)), "a,b,label\n"
	for i := range 150 {
		table += fmt.Sprintf("%.3f,%.0f,%s\n", float64(i%3)+rng.Float64()/3, 1000*rng.Float64(), []string{"low", "=1+1", "高"}[i%3])
	}
	writeText(t, "table.csv", table)
}

func decodeJSON[V any](t *testing.T, text string) (v V) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return v
}

func TestTrainEvalInfoAndPredictOnATable(t *testing.T) {
	inTableFolder(t)
	trained := decodeJSON[trainResult](t, cstp(t, 0, "train -layers 32,16 table.csv -json -validate 0.1", "holding out 30").stdout)
	if *trained.TestError > 0 || *trained.ValidationError > 0 || trained.Model != "model.safetensors" || trained.Samples != 108 {
		t.Errorf("got %+v", trained)
	}
	if e := decodeJSON[evalResult](t, cstp(t, 0, "eval model.safetensors table.csv -json").stdout); e.Samples != 30 || e.Errors != 0 {
		t.Errorf("eval must score the held-out rows alone: %+v", e)
	}
	cstp(t, 0, "eval model.safetensors table.csv", "0.00% (0 of 30)", "precision", `true \ predicted`)
	cstp(t, 0, "info model.safetensors", "2 features, 3 classes", "no: 16 < 2·16")
	cstp(t, 0, "info table.csv", "150: 2 features", "高")
	cstp(t, 0, "train table.csv -layers 8 -passes 1", "model-2.safetensors")

	const input = "b,a\n500,2.1\n500,1.1\n"
	rows, err := csv.NewReader(strings.NewReader(cstpWith(t.Context(), input, "predict", "model.safetensors").stdout)).ReadAll()
	if err != nil || len(rows) != 3 || rows[0][0] != "label" || rows[1][0] != "高" || rows[2][0] != "'=1+1" {
		t.Errorf("got %q, %v", rows, err)
	}
	line, _, _ := strings.Cut(cstpWith(t.Context(), input, "predict", "-json", "model.safetensors", "-").stdout, "\n")
	if p := decodeJSON[prediction](t, line); p.Label != "高" || p.Probabilities["高"] < 0.5 {
		t.Errorf("got %+v", p)
	}
}

func TestBothRecipesLearnMNIST(t *testing.T) {
	if testing.Short() {
		t.Skip("slow without the vector kernels")
	}
	for flags, most := range map[string]float64{"-layers 128,64 -passes 4": 9, "-recipe paper -layers 200,150 -rounds 3": 20} {
		r := decodeJSON[trainResult](t, cstp(t, 0, "train ../../testdata/mnist -limit 3000 -json -o "+os.DevNull+" "+flags).stdout)
		if *r.TestError > most {
			t.Errorf("%s: test error %v%%, want at most %v%%", flags, *r.TestError, most)
		}
	}
	cstp(t, 0, "demo", "of 1000)")
}

func TestMisuseAndFailureHaveTheirOwnStatus(t *testing.T) {
	inTableFolder(t)
	cstp(t, 2, "", "Commands:")
	cstp(t, 2, "trian", `no command "trian"`)
	cstp(t, 2, "train", "needs DATA")
	cstp(t, 2, "train table.csv extra", `unexpected argument "extra"`)
	cstp(t, 2, "train table.csv -layers 10,2.5", `"2.5"`)
	cstp(t, 2, "train table.csv -passes 0", "-passes must be above 0")
	cstp(t, 2, "train table.csv -density 1.5", "density must be")
	cstp(t, 2, "train table.csv -layers 4 -k 9", "only 4 units")
	cstp(t, 2, "train table.csv -validate 1", "take a share")
	cstp(t, 2, "fetch nothing", "nothing")
	cstp(t, 1, "train absent.csv", "absent.csv")
	cstp(t, 1, "train table.csv -o table.csv", "will not overwrite table.csv")
	cstp(t, 1, "train table.csv -o absent/model", "cannot write absent/model")
	cstp(t, 1, "eval table.csv table.csv", "not a cstp model")
	if left, _ := filepath.Glob("*"); len(left) != 1 {
		t.Errorf("failed runs left %v", left)
	}
}

func TestEveryCommandHasHelp(t *testing.T) {
	for _, c := range commands {
		cstp(t, 0, "help", c.summary)
		cstp(t, 0, "help "+c.name, "Usage: cstp "+c.name, "Examples:\n  cstp ")
	}
}

// cancelOn is a log that cancels a run when it sees a text.
type cancelOn struct {
	text   string
	cancel func()
}

func (c cancelOn) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte(c.text)) {
		c.cancel()
	}
	return len(p), nil
}

func TestAnInterruptedRunResumes(t *testing.T) {
	inTableFolder(t)
	const line = "train table.csv -layers 16 -passes 9 -o "
	cstp(t, 0, line+"whole")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if status := run(ctx, strings.Fields(line+"broken"), nil, new(bytes.Buffer), cancelOn{"pass 1", cancel}); status != 1 || exists("broken") {
		t.Fatalf("the interrupted run ended with status %d", status)
	}
	cstp(t, 1, line+"broken -resume -seed 2", "cannot resume")
	cstp(t, 0, line+"broken -resume", "resuming from broken.checkpoint")
	whole, _ := os.ReadFile("whole")
	if broken, _ := os.ReadFile("broken"); len(whole) == 0 || !bytes.Equal(whole, broken) || exists("broken.checkpoint") {
		t.Error("the resumed run gave other bytes, or left its checkpoint")
	}
}

func TestProgressIsABarOnATerminalAndLinesInALog(t *testing.T) {
	for terminal, want := range map[bool]string{true: "\rrecovery, layer 2 [======   ", false: "recovery, layer 2: 25%, 3m"} {
		var out strings.Builder
		p := newProgress(&out)
		report := p.training()
		report(net.Progress{Phase: net.PhaseRecovery, Layer: 2, Total: 4})
		p.terminal, p.shown, p.started = terminal, time.Time{}, time.Now().Add(-time.Minute)
		report(net.Progress{Phase: net.PhaseRecovery, Layer: 2, Done: 1, Total: 4})
		if !strings.HasPrefix(out.String(), want) {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func TestBenchNamesTheKernelAndEachRoutine(t *testing.T) {
	if testing.Short() {
		t.Skip("each routine runs for a fixed time")
	}
	cstp(t, 0, "bench -size 32", "kernel ", "GFLOP/s", "exact OMP", "Jacobi")
}
