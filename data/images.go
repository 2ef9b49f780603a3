package data

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cstp/cstp/mat/par"
)

// imagePart is a list of image files.
type imagePart struct {
	files []file
	depth int // the element of a file's name that is its class
}

func isImageName(name string) bool {
	switch strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]) {
	case "png", "jpg", "jpeg", "gif":
		return true
	}
	return false
}

// folder returns the folder at the given depth in the name of f, or "".
func folder(f file, depth int) string {
	if elements := strings.SplitN(f.name, "/", depth+2); len(elements) == depth+2 {
		return elements[depth]
	}
	return ""
}

// findImages expects a folder for each class, perhaps within train and test.
func findImages(files []file) (parts, error) {
	slices.SortFunc(files, func(a, b file) int { return strings.Compare(a.name, b.name) })
	depth := 0 // of the first folders that differ: an archive often wraps everything in one
	for !slices.ContainsFunc(files, func(f file) bool {
		return folder(f, depth+1) == "" || folder(f, depth) != folder(files[0], depth)
	}) {
		depth++
	}
	groups, roles := map[string][]file{}, map[string]string{}
	for _, f := range files {
		top := folder(f, depth)
		if _, ok := roles[top]; !ok {
			roles[top] = role(file{name: top})
		}
		groups[roles[top]] = append(groups[roles[top]], f)
	}
	// Folders named train or test are classes themselves unless they hold folders.
	nested := func(f file) bool { return folder(f, depth+1) != "" }
	if !slices.ContainsFunc(groups["train"], nested) && (groups[""] != nil || !slices.ContainsFunc(files, nested)) {
		return parts{train: imagePart{files, depth}}, nil
	}
	return assemble(groups, func(group []file) (part, error) { return imagePart{group, depth + 1}, nil })
}

func (p imagePart) load(ctx context.Context, o Options) (b *batch, err error) {
	all := len(p.files)
	p.files = slices.DeleteFunc(slices.Clone(p.files), func(f file) bool { return folder(f, p.depth) == "" })
	if len(p.files) == 0 {
		return &batch{unlabelled: "put the images in a folder for each class"}, nil
	}
	switch {
	case o.Schema != nil:
		b, err = p.forModel(ctx, o.Schema)
	case o.Shape != Shape{}:
		b, err = p.decode(ctx, o.Shape, false)
	default:
		b, err = p.decodeAsFound(ctx)
	}
	if err != nil {
		return nil, err
	}
	b.note("%s in a folder for each class, read as %v", count(b.Len(), "image"), b.schema.Shape)
	if all > b.Len() {
		b.note("%s left out for lying in no class's folder", count(all-b.Len(), "image"))
	}
	return b, nil
}

func (p imagePart) stream(ctx context.Context, o Options, use func(*batch) error) error {
	for files := range slices.Chunk(p.files, blockRows(o.Schema.Features)) {
		b, err := imagePart{files, p.depth}.forModel(ctx, o.Schema)
		if err != nil {
			return err
		}
		if err := use(b); err != nil {
			return err
		}
	}
	return nil
}

// forModel reads the images in a model's shape.
func (p imagePart) forModel(ctx context.Context, schema *Schema) (*batch, error) {
	if schema.Shape == (Shape{}) {
		return nil, errors.New("it holds images, but the model's training data had no image shape")
	}
	if schema.Pixels == otherPixels {
		return nil, errors.New("it holds images, but the model's training data ran neither from 0 to 255 nor from 0 to 1, so their scale is unknown")
	}
	return p.decode(ctx, schema.Shape, false)
}

// unitStore scales 8-bit pixels to run from 0 to 1.
type unitStore struct{ store }

func (s unitStore) read(dst []float32, row int) {
	s.store.read(dst, row)
	for j := range dst {
		dst[j] /= 255
	}
}

// decodeAsFound reads the images at their commonest size, in grey unless one has colour.
func (p imagePart) decodeAsFound(ctx context.Context) (*batch, error) {
	const samples, largest = 101, 64 * 64
	sizes := make([]Shape, min(samples, len(p.files)))
	err := par.Try(ctx, len(sizes), func(i int) error {
		pic, err := readPicture(p.files[i*len(p.files)/len(sizes)], new(scratch))
		sizes[i] = Shape{pic.Height, pic.Width, 1}
		return err
	})
	if err != nil {
		return nil, err
	}
	seen := map[Shape]int{}
	for _, size := range sizes {
		seen[size]++
	}
	found := slices.MaxFunc(sizes, func(a, b Shape) int { return cmp.Or(seen[a]-seen[b], a.Size()-b.Size()) })
	scale := min(1, math.Sqrt(largest/float64(found.Size())))
	shrink := func(side int) int { return max(1, int(math.Round(float64(side)*scale))) }
	shape := Shape{shrink(found.Height), shrink(found.Width), 1}

	b, err := p.decode(ctx, shape, true)
	if err == errColour {
		shape.Channels = 3
		b, err = p.decode(ctx, shape, false)
	}
	if err == nil && (scale < 1 || len(seen) > 1) {
		b.note("images are resized: their commonest size is %d high and %d wide", found.Height, found.Width)
	}
	return b, err
}

var errColour = errors.New("an image has colour")

func (p imagePart) decode(ctx context.Context, shape Shape, keepColour bool) (*batch, error) {
	s, err := convertAll(ctx, len(p.files), shape, keepColour, func(i int, s *scratch) (picture, error) {
		return readPicture(p.files[i], s)
	})
	if err != nil {
		return nil, err
	}
	b := &batch{Set: s}
	for _, f := range p.files {
		b.names, b.labels = append(b.names, f.path), append(b.labels, strings.ToValidUTF8(folder(f, p.depth), "\ufffd"))
	}
	return b, nil
}

// convertAll makes a set of n pictures, on every core.
func convertAll(ctx context.Context, n int, shape Shape, keepColour bool, get func(int, *scratch) (picture, error)) (*Set, error) {
	if !shape.greyOrRGB() {
		return nil, fmt.Errorf("images convert to 1 or 3 channels, not to %v", shape)
	}
	size := shape.Size()
	if n > maxValues/size {
		return nil, errTooMany
	}
	pixels := make([]byte, n*size)
	grain := min(64, 1+n/64)
	err := par.Try(ctx, (n+grain-1)/grain, func(task int) error {
		var s scratch
		for i := task * grain; i < min(n, (task+1)*grain); i++ {
			pic, err := get(i, &s)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if pic.convert(pixels[i*size:], shape) && keepColour {
				return errColour
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return fromPixels(pixels, shape)
}

func (s Shape) greyOrRGB() bool { return s.Channels == 1 || s.Channels == 3 }

// readPicture bypasses [file.read], whose buffers cost more than a small image does.
func readPicture(f file, s *scratch) (_ picture, err error) {
	defer func() { err = f.blame(err) }()
	r, err := f.open()
	if err != nil {
		return picture{}, err
	}
	defer r.Close()
	s.file.Reset()
	if n, err := s.file.ReadFrom(io.LimitReader(r, maxImageFile+1)); err != nil {
		return picture{}, err
	} else if n > maxImageFile {
		return picture{}, fmt.Errorf("it is over the limit of %d MiB for an image file", maxImageFile>>20)
	}
	return s.decode()
}

// reshape takes flat samples as images of a shape, and converts other images to it.
func (s *Set) reshape(ctx context.Context, to Shape) (*Set, error) {
	from := s.schema.Shape
	if to == (Shape{}) || from == to {
		return s, nil
	}
	if from == (Shape{}) {
		return s.WithShape(to)
	}
	if s.Bytes(0) == nil || !from.greyOrRGB() {
		return nil, fmt.Errorf("its images are %v, and only 8-bit grey or RGB ones convert to %v", from, to)
	}
	out, err := convertAll(ctx, s.Len(), to, false, func(i int, _ *scratch) (picture, error) {
		return picture{from, s.Bytes(i), 0, from.Width * from.Channels, from.Channels}, nil
	})
	if err == nil {
		out.notes = s.notes
		out.note("images converted from %v to %v", from, to)
	}
	return out, err
}
