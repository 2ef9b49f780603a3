// Package fetch downloads well-known data sets to the user's cache.
//
// A file gets its name only once its checksum is right, so the cache never
// holds a damaged one.
package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	// ErrUnknown reports a name that is not one of [Names].
	ErrUnknown = errors.New("unknown data set")
	// ErrMissing reports a data set that has yet to be downloaded.
	ErrMissing = errors.New("not downloaded yet")
)

// Progress is the state of one file's download.
type Progress struct {
	File        string
	Done, Total int64 // bytes; Total is −1 if the server does not say
	Retry       error // if not nil, an attempt has failed and another follows
}

// Names returns the data sets that can be fetched.
func Names() []string { return slices.Sorted(maps.Keys(sources)) }

// Dir returns the folder that holds a data set. It never uses the network.
func Dir(name string) (string, error) {
	dir, err := folder(name)
	if err != nil {
		return "", err
	}
	for _, f := range sources[name].files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); err != nil {
			return dir, fmt.Errorf("%s is %w: run cstp fetch %[1]s", name, ErrMissing)
		}
	}
	return dir, nil
}

func folder(name string) (string, error) {
	if _, ok := sources[name]; !ok {
		return "", fmt.Errorf("%w %q: the choices are %s", ErrUnknown, name, strings.Join(Names(), ", "))
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "cstp", name), err
}

// Get downloads the files of a data set that are absent or damaged, and returns
// their folder. It calls progress, which may be nil, as bytes arrive.
func Get(ctx context.Context, name string, progress func(Progress)) (string, error) {
	dir, err := folder(name)
	if err != nil {
		return "", err
	}
	if progress == nil {
		progress = func(Progress) {}
	}
	d := downloader{progress: progress, pause: time.Second, patience: time.Minute, limit: 1 << 28}
	return dir, d.get(ctx, sources[name], dir)
}

const attempts = 6

type downloader struct {
	progress func(Progress)
	pause    time.Duration // before the first retry; each later one waits longer
	patience time.Duration // with a silent server
	limit    int64         // bytes in a file
}

func (d downloader) get(ctx context.Context, s source, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, f := range s.files {
		if path := filepath.Join(dir, f.name); verify(path, f.sha256) != nil {
			if err := d.getFile(ctx, s.mirrors, f, path); err != nil {
				return err
			}
		}
	}
	return nil
}

func verify(path, want string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return err
	}
	if got := fmt.Sprintf("%x", h.Sum(nil)); got != want {
		return fmt.Errorf("its SHA-256 checksum is %s, not %s", got, want)
	}
	return nil
}

// getFile tries the mirrors in turn. Each attempt carries on where the last broke off.
func (d downloader) getFile(ctx context.Context, mirrors []string, f file, path string) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".download-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	for attempt := 1; ; attempt++ {
		url := mirrors[(attempt-1)%len(mirrors)] + f.name
		if err = d.resume(ctx, url, f.name, temp); err == nil {
			if err = verify(temp.Name(), f.sha256); err == nil {
				break
			}
			err = errors.Join(err, temp.Truncate(0))
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if attempt == attempts {
			return fmt.Errorf("%s, after %d attempts: %w", url, attempts, err)
		}
		d.progress(Progress{File: f.name, Total: -1, Retry: err})
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(attempt) * d.pause):
		}
	}
	if err := cmp.Or(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// resume appends to out what it lacks of the file at url.
func (d downloader) resume(ctx context.Context, url, name string, out *os.File) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(d.patience, func() { cancel(fmt.Errorf("the server was silent for %v", d.patience)) })
	defer watchdog.Stop()

	have, err := out.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept-Encoding", "identity") // or a .gz file might be unpacked on the way
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK: // the whole file, even if a range was asked for
		have = 0
		if err := out.Truncate(0); err != nil {
			return err
		}
	default:
		return fmt.Errorf("the server answered %q", response.Status)
	}
	p := Progress{File: name, Done: have, Total: -1}
	if response.ContentLength >= 0 {
		p.Total = have + response.ContentLength
	}
	buf := make([]byte, 1<<16)
	for max(p.Done, p.Total) <= d.limit {
		n, readErr := response.Body.Read(buf)
		if _, err := out.WriteAt(buf[:n], p.Done); err != nil {
			return err
		}
		p.Done += int64(n)
		d.progress(p)
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return cmp.Or(context.Cause(ctx), readErr)
		}
		watchdog.Reset(d.patience)
	}
	return errors.Join(fmt.Errorf("the file is over the limit of %d bytes", d.limit), out.Truncate(0))
}
