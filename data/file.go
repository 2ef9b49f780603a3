package data

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
)

// A file is a file on disk, a member of an archive, or a stream.
type file struct {
	path   string // for messages
	name   string // within its folder or archive, with forward slashes
	size   int64  // bytes that are known to exist; memory is set aside in proportion
	packed bool   // the content may be longer than size
	open   func() (io.ReadCloser, error)
}

func diskFile(path, name string, flags int) file {
	return file{path: path, name: name, open: func() (io.ReadCloser, error) { return os.OpenFile(path, os.O_RDONLY|flags, 0) }}
}

// content is an open file, after gzip or bzip2 is undone.
type content struct {
	*bufio.Reader
	file
	at io.ReaderAt // nil unless the content is a plain file on disk
}

// read calls use with the content of f, and names f in any error.
func (f file) read(ctx context.Context, use func(content) error) (err error) {
	defer func() { err = f.blame(err) }()
	raw, err := f.open()
	if err != nil {
		return err
	}
	defer raw.Close()
	c := content{Reader: buffered(ctx, raw, math.MaxInt64), file: f}
	if disk, ok := raw.(*os.File); ok {
		info, err := disk.Stat()
		if err != nil {
			return err
		}
		if c.size, c.packed = info.Size(), !info.Mode().IsRegular(); !c.packed {
			c.at = disk
		}
	}
	var unpacked io.Reader
	if c.startsWith("\x1f\x8b") {
		if unpacked, err = gzip.NewReader(c.Reader); err != nil {
			return err
		}
	} else if head, _ := c.Peek(10); c.startsWith("BZh") && bytes.HasSuffix(head, []byte("1AY&SY")) {
		unpacked = bzip2.NewReader(c.Reader)
	}
	if unpacked != nil {
		c.Reader, c.packed, c.at = buffered(ctx, unpacked, maxUnpacked), true, nil
	}
	if head, _ := c.Peek(256); webPage.Match(head) {
		return errors.New("it is a web page, probably the error page of a failed download")
	}
	return use(c)
}

var webPage = regexp.MustCompile(`(?i)^\x{feff}?\s*<(!doctype|html|head|\?xml)`)

// fileError is an error that names its file.
type fileError struct {
	path string
	err  error
}

func (e *fileError) Error() string { return e.path + ": " + e.err.Error() }
func (e *fileError) Unwrap() error { return e.err }

// blame names f in err, unless err names a file already.
func (f file) blame(err error) error {
	switch {
	case err == nil || errors.As(err, new(*fileError)) || errors.As(err, new(*fs.PathError)):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF) || err == io.EOF:
		err = errCutOff
	}
	return &fileError{f.path, err}
}

var (
	errEmpty    = errors.New("it holds no samples")
	errCutOff   = errors.New("the file is cut off, as by an unfinished download")
	errTooMany  = fmt.Errorf("the data is over the limit of %d rows or %d values", maxRows, maxValues)
	errUnpacked = fmt.Errorf("it unpacks to more than the limit of %d GiB", maxUnpacked>>30)
)

func buffered(ctx context.Context, r io.Reader, limit int64) *bufio.Reader {
	return bufio.NewReaderSize(&guard{ctx: ctx, r: r, left: limit}, 1<<16)
}

// A guard stops a reader when its context ends or its allowance is spent.
type guard struct {
	ctx  context.Context
	r    io.Reader
	left int64
	err  error // kept, since a Peek would swallow it
}

func (g *guard) Read(p []byte) (n int, _ error) {
	if g.err = cmp.Or(g.err, g.ctx.Err()); g.err == nil {
		n, g.err = g.r.Read(p[:min(len(p), 1<<24)])
		if g.left -= int64(n); g.left < 0 {
			g.err = errUnpacked
		}
	}
	return n, g.err
}

func (c content) startsWith(magic string) bool {
	head, _ := c.Peek(len(magic)) // a failed read fails again when it matters
	return bytes.Equal(head, []byte(magic))
}

// readClaimed reads from r the n bytes that a header in c announced. The claim
// alone gets no memory: the buffer starts in proportion to the file, and doubles.
func (c content) readClaimed(r io.Reader, n int64) ([]byte, error) {
	if n > min(maxUnpacked, math.MaxInt) {
		return nil, errUnpacked
	}
	if !c.packed && n > c.size {
		return nil, fmt.Errorf("its header claims %d bytes, but it holds %d: %w", n, c.size, errCutOff)
	}
	var b []byte
	for have := int64(0); have < n; have = int64(len(b)) {
		more := int(min(n-have, max(8*c.size, have, 1<<16)))
		b = slices.Grow(b, more)[:len(b)+more]
		if _, err := io.ReadFull(r, b[have:]); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// expectEnd reads past the last byte, which is when gzip and zip verify their checksums.
func (c content) expectEnd() error {
	switch _, err := c.ReadByte(); err {
	case nil:
		return errors.New("it holds more than its header says")
	case io.EOF:
		return nil
	default:
		return err
	}
}

// reopen returns the unread content as a file, which can be opened once.
func (c content) reopen() file {
	c.open = func() (io.ReadCloser, error) { return io.NopCloser(c), nil }
	return c.file
}
