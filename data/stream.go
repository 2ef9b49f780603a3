package data

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/cstp/cstp/mat"
)

// Block is some consecutive samples of a stream.
type Block struct {
	// X holds a sample in each row, ready for the model whose schema was given.
	X *mat.Dense[float32]
	// Names holds the path of each sample if they are image files, and is nil otherwise.
	Names []string
	// Labels holds each sample's label as written, or "". It is nil if none has one.
	Labels []string
	// Filled counts missing cells, and Unseen the categories and LIBSVM indices
	// that the training data lacked.
	Filled, Unseen int
}

// Stream reads samples, with or without labels, for the model whose schema is
// o.Schema. It yields them in order, and stops after yielding an error. Of data
// with a training and a test part, it reads the test part.
//
// Text and image files take the memory of a few blocks. Arrays and tar archives are read whole.
func (o Options) Stream(ctx context.Context, path string) iter.Seq2[Block, error] {
	return o.blocks(ctx, func(use func(parts) error) error { return visit(ctx, path, use) })
}

// StreamFrom is like [Options.Stream] for a file that r delivers. Messages call it name.
func (o Options) StreamFrom(ctx context.Context, name string, r io.Reader) iter.Seq2[Block, error] {
	f := file{path: name, packed: true, open: func() (io.ReadCloser, error) { return io.NopCloser(r), nil }}
	return o.blocks(ctx, func(use func(parts) error) error { return visitFile(ctx, f, use) })
}

// A streamer is a part that can deliver its samples a batch at a time.
type streamer interface {
	stream(ctx context.Context, o Options, use func(*batch) error) error
}

var errStopped = errors.New("the loop has ended")

func (o Options) blocks(ctx context.Context, visit func(use func(parts) error) error) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		use := func(b *batch) error {
			err := o.conform(ctx, b)
			for lo := 0; err == nil && lo < b.Len(); lo += blockRows(b.Features()) {
				if !yield(b.block(lo, min(b.Len(), lo+blockRows(b.Features()))), nil) {
					return errStopped
				}
				err = ctx.Err()
			}
			return err
		}
		err := errors.New("a stream needs Options.Schema")
		if o.Schema != nil {
			err = o.validate()
		}
		if err == nil {
			err = visit(func(p parts) error { return o.streamPart(ctx, p, use) })
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Block{}, err)
		}
	}
}

func (o Options) streamPart(ctx context.Context, p parts, use func(*batch) error) error {
	from := p.test
	if from == nil {
		from = p.train
	}
	if s, ok := from.(streamer); ok {
		return s.stream(ctx, o, use)
	}
	b, err := from.load(ctx, o)
	if err != nil {
		return err
	}
	return use(b)
}

// blockRows is enough rows for an efficient product, within 16 MiB.
func blockRows(features int) int { return min(2048, maxFeatures/features) }

func (b *batch) block(lo, hi int) Block {
	block := Block{X: b.Matrix(lo, hi)}
	if b.names != nil {
		block.Names = b.names[lo:hi:hi]
	}
	if b.labels != nil && slices.ContainsFunc(b.labels[lo:hi], isLabel) {
		block.Labels = b.labels[lo:hi:hi]
	}
	for i := lo; i < hi && b.gaps != nil; i++ {
		filled, unseen := b.gaps(int(b.rows[i]))
		block.Filled, block.Unseen = block.Filled+filled, block.Unseen+unseen
	}
	return block
}
