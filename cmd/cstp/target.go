package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cstp/cstp/net"
)

// A target is the file that train will write.
type target struct {
	path   string
	chosen bool // by the user
}

// newTarget finds out before training whether saving would fail or destroy something.
func newTarget(path string) (target, error) {
	t := target{path, path != ""}
	if !t.chosen {
		t.path = freeName()
	}
	if t.path == os.DevNull {
		return t, nil
	}
	info, err := os.Stat(t.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return t, err
	case !info.Mode().IsRegular():
		return t, fmt.Errorf("%s is not a file: -o takes the name of the model file", t.path)
	case info.Mode().Perm()&0o200 == 0:
		return t, fmt.Errorf("%s is read-only", t.path)
	case info.Size() > 0:
		if _, err := net.Load(t.path); err != nil {
			return t, fmt.Errorf("will not overwrite %w", err)
		}
	}
	probe, err := os.CreateTemp(filepath.Dir(t.path), ".cstp-*")
	if err != nil {
		return t, fmt.Errorf("cannot write %s: %w", t.path, errors.Unwrap(err))
	}
	return t, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func freeName() string {
	name := "model.safetensors"
	for n := 2; exists(name); n++ {
		name = fmt.Sprintf("model-%d.safetensors", n)
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (t target) checkpointPath() string { return t.path + ".checkpoint" }

// checkpoint returns the run's checkpoint file, and whether to resume from it.
func (t target) checkpoint(c *call, resume bool) (string, bool, error) {
	if t.path == os.DevNull {
		return "", false, nil
	}
	path := t.checkpointPath()
	switch found := exists(path); {
	case found && resume:
		c.progress.note("resuming from %s", path)
		return path, true, nil
	case found:
		aside := path + ".old"
		for n := 2; exists(aside); n++ {
			aside = fmt.Sprintf("%s.old-%d", path, n)
		}
		c.progress.note("without -resume, starting over: the earlier checkpoint is now %s", aside)
		return path, false, os.Rename(path, aside)
	case resume:
		c.progress.note("there is no %s: starting from the beginning", path)
	}
	return path, false, nil
}

// save writes the model, removes its checkpoint, and returns the file's name.
func (t target) save(model *net.Model) (string, error) {
	path := t.path
	if path == os.DevNull {
		return path, nil
	}
	if !t.chosen {
		path = freeName() // another run may have taken the first choice
	}
	if err := model.Save(path); err != nil {
		return "", err
	}
	if err := os.Remove(t.checkpointPath()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return path, nil
}
