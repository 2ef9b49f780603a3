package data

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/cstp/cstp/mat/par"
)

// chunkSize is the amount of text that one worker parses at a time.
const chunkSize = 1 << 18

// A chunk is some whole rows of text.
type chunk struct {
	text []byte
	line int // of its start, from 1
}

// A chunker cuts UTF-8 text into chunks.
type chunker struct {
	chunk  // read, but not yet handed out
	r      io.Reader
	quoted bool // line breaks within quotes do not end a row
	ended  bool
}

// newChunker reads enough of r to tell its layout.
func newChunker(r io.Reader) (*chunker, error) {
	c := &chunker{chunk: chunk{line: 1}, r: r}
	for !c.ended && len(c.text) < 2*maxLine && (len(c.text) < 4*chunkSize || bytes.Count(c.text, newline) < 8) {
		if err := c.fill(); err != nil {
			return nil, err
		}
	}
	c.text = bytes.TrimPrefix(c.text, []byte("\ufeff"))
	if head := c.head(); len(head) > 0 {
		return c, chunk{head, 1}.validate()
	}
	if c.ended {
		return nil, errEmpty
	}
	return nil, c.tooLong()
}

var newline = []byte{'\n'}

// fill reads more text, doubling what is held so that a long row takes linear time.
func (c *chunker) fill() error {
	more := max(chunkSize, len(c.text))
	b := bytes.NewBuffer(c.text)
	if c.text != nil { // a small file needs no large buffer
		b.Grow(more + bytes.MinRead)
	}
	n, err := b.ReadFrom(io.LimitReader(c.r, int64(more)))
	fresh := b.Bytes()[max(0, len(c.text)-1):]
	c.text, c.ended = b.Bytes(), n < int64(more)
	for { // a lone CR ends a line too, as in spreadsheets saved for the Mac
		i := bytes.IndexByte(fresh, '\r')
		if i < 0 || i == len(fresh)-1 {
			return err
		}
		if fresh[i+1] != '\n' {
			fresh[i] = '\n'
		}
		fresh = fresh[i+1:]
	}
}

// head returns the whole lines that have been read ahead.
func (c *chunker) head() []byte {
	if c.ended {
		return c.text
	}
	return c.text[:bytes.LastIndexByte(c.text, '\n')+1]
}

// take hands out the next n bytes.
func (c *chunker) take(n int) chunk {
	taken := chunk{c.text[:n], c.line}
	c.text, c.line = c.text[n:], c.line+bytes.Count(taken.text, newline)
	return taken
}

// next returns the next chunk, which is empty at the end.
func (c *chunker) next() (chunk, error) {
	for {
		end := len(c.head())
		if c.quoted && !c.ended {
			end = lastUnquotedBreak(c.text[:end])
		}
		if end > 0 || c.ended {
			return c.take(end), nil
		}
		if len(c.text) > maxLine {
			return chunk{}, c.tooLong()
		}
		if err := c.fill(); err != nil {
			return chunk{}, err
		}
	}
}

func (c *chunker) tooLong() error {
	return fmt.Errorf("line %d: the row is over the limit of %d MiB, or has a quote that is not closed", c.line, maxLine>>20)
}

// lastUnquotedBreak returns the end of the last line that follows an even number of quotes.
func lastUnquotedBreak(text []byte) int {
	end, quotes := len(text), bytes.Count(text, []byte{'"'})
	for quotes%2 == 1 {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		end, quotes = start, quotes-bytes.Count(text[start:end], []byte{'"'})
	}
	return end
}

func (c chunk) validate() error {
	isText := func(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }
	if isText(c.text) {
		return nil
	}
	for line := range bytes.Lines(c.text) {
		if !isText(line) {
			break
		}
		c.line++
	}
	return fmt.Errorf("line %d is not UTF-8 text, and the file is in no known binary format: save a table as CSV in UTF-8", c.line)
}

// parseChunks parses the rest of the text on every core, and uses the results in order.
func parseChunks[T any](ctx context.Context, c *chunker, parse func(chunk) (T, error), use func(T) error) error {
	for !c.ended || len(c.text) > 0 {
		chunks := make([]chunk, 4*par.Workers())
		for i := range chunks {
			var err error
			if chunks[i], err = c.next(); err != nil {
				return err
			}
		}
		chunks = slices.DeleteFunc(chunks, func(c chunk) bool { return len(c.text) == 0 })
		results := make([]T, len(chunks))
		err := par.Try(ctx, len(chunks), func(i int) (err error) {
			if err = chunks[i].validate(); err == nil {
				results[i], err = parse(chunks[i])
			}
			return err
		})
		for i := 0; err == nil && i < len(results); i++ {
			err = use(results[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// textPart is a table or a LIBSVM file.
type textPart struct{ file }

func (p textPart) load(ctx context.Context, o Options) (b *batch, err error) {
	err = p.parse(ctx, o, false, func(all *batch) error { b = all; return nil })
	return b, err
}

func (p textPart) stream(ctx context.Context, o Options, use func(*batch) error) error {
	return p.parse(ctx, o, true, use)
}

// A textReader gathers rows of text into batches.
type textReader interface {
	// read parses the text, and calls parsed after each chunk.
	read(ctx context.Context, text *chunker, parsed func() error) error
	// flush returns the rows gathered since its last call, or nil.
	flush() (*batch, error)
}

func (p textPart) parse(ctx context.Context, o Options, streaming bool, use func(*batch) error) error {
	return p.read(ctx, func(c content) error {
		text, err := newChunker(c)
		if err != nil {
			return err
		}
		var r textReader = &libsvmReader{schema: o.Schema}
		if !isLIBSVM(text.head()) {
			if r, err = newTableReader(text, o, streaming); err != nil {
				return err
			}
		}
		result := errEmpty
		flush := func() error {
			b, err := r.flush()
			if err != nil || b == nil {
				return err
			}
			result = nil
			return use(b)
		}
		parsed := ctx.Err
		if streaming {
			parsed = flush
		}
		if err := r.read(ctx, text, parsed); err != nil {
			return err
		}
		if err := flush(); err != nil {
			return err
		}
		return result
	})
}
