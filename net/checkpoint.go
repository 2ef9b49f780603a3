package net

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/cstp/cstp/net/internal/safetensors"
)

const (
	checkpointFormat = "cstp-checkpoint"
	checkpointEvery  = 30 * time.Second
	quickBytes       = 300 << 20 // of a checkpoint that a cancelled run stops to write
)

// position is what a checkpoint holds beside the model and the recovered targets.
type position struct {
	Data  string // fingerprint
	Steps int64
	Tally tally
	Codes int
}

// step runs one piece of a recipe, unless a resumed run has it already. work
// changes the trainer's state only if it succeeds or fails for good, so the
// state can be saved after any step, and after a cancelled one.
func (t *trainer) step(work func() error) error {
	if t.reached++; t.reached <= t.done {
		return nil
	}
	if err := t.ctx.Err(); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	t.done++
	if t.Checkpoint == "" || time.Now().Before(t.nextSave) {
		return nil
	}
	start := time.Now()
	err := t.saveCheckpoint(1 << 62)
	t.nextSave = time.Now().Add(max(checkpointEvery, 20*time.Since(start)))
	return err
}

// interrupted keeps the work of a cancelled run, if that is quick.
func (t *trainer) interrupted(err error) error {
	if t.Checkpoint == "" || t.done == 0 || t.ctx.Err() == nil || !errors.Is(err, t.ctx.Err()) {
		return err
	}
	return errors.Join(err, t.saveCheckpoint(quickBytes))
}

// saveCheckpoint writes the state, unless it is larger than limit bytes.
func (t *trainer) saveCheckpoint(limit int64) error {
	f, err := t.model.encode(checkpointFormat)
	if err != nil {
		return err
	}
	for i, code := range t.codes {
		putSparse(f, fmt.Sprint("codes.", i), code)
	}
	for _, tensor := range f.Tensors {
		if limit -= 4 * int64(len(tensor.F32)+len(tensor.I32)); limit < 0 {
			return nil
		}
	}
	if err := putJSON(f, "position", position{t.dataFingerprint(), t.done, t.tally, len(t.codes)}); err != nil {
		return err
	}
	return writeFile(t.Checkpoint, f)
}

func (t *trainer) dataFingerprint() string {
	if t.fingerprint == "" {
		t.fingerprint = t.set.Fingerprint()
		if t.Validation != nil {
			t.fingerprint += t.Validation.Fingerprint()
		}
	}
	return t.fingerprint
}

func (t *trainer) resume() error {
	file, err := os.Open(t.Checkpoint)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := t.restore(file); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", t.Checkpoint, err)
	}
	return nil
}

func (t *trainer) restore(r io.Reader) error {
	f, err := safetensors.Read(r)
	if err != nil {
		return err
	}
	d, at := &decoder{file: f}, position{}
	if t.model, err = d.model(checkpointFormat); err != nil {
		return err
	}
	if getJSON(d, "position", &at); d.err == nil && at.Data != t.dataFingerprint() {
		return errors.New("it was made from other data")
	}
	if err := sameSettings(t.model.Config, t.Config); err != nil {
		return err
	}
	for i := 0; i < at.Codes && d.err == nil; i++ {
		t.codes = append(t.codes, d.sparse(fmt.Sprint("codes.", i)))
	}
	t.done, t.tally = at.Steps, at.Tally
	return d.err
}

// sameSettings names the first saved setting that differs.
func sameSettings(then, now Config) error {
	var fields [2]map[string]json.RawMessage
	for i, c := range []Config{then, now} {
		text, err := json.Marshal(c)
		if err := errors.Join(err, json.Unmarshal(text, &fields[i])); err != nil {
			return err
		}
	}
	all := maps.Clone(fields[0])
	maps.Copy(all, fields[1])
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if a, b := string(fields[0][name]), string(fields[1][name]); a != b {
			return fmt.Errorf("it was made with %s %s, not %s", name, cmp.Or(a, "unset"), cmp.Or(b, "unset"))
		}
	}
	return nil
}

// settings returns c without the fields that belong to one call of Train.
func (c Config) settings() Config {
	c.Method, c.Validation, c.Progress, c.Checkpoint, c.Resume, c.MaxMemory = nil, nil, nil, "", false, 0
	c.rule, c.encoder = nil, nil
	return c
}
