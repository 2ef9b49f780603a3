package data

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
)

// A part is the training or the test data, in one of the formats.
type part interface {
	load(context.Context, Options) (*batch, error)
}

// parts is what a path holds. Only test may be nil.
type parts struct {
	train, test part
	notes       []string
}

// visit finds the data at a path, and calls use while its files can be read.
func visit(ctx context.Context, name string, use func(parts) error) error {
	f := diskFile(name, filepath.Base(name), 0)
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return visitFile(ctx, f, use)
	}
	var w walker
	if err := w.walk(ctx, name, ""); err != nil {
		return f.blame(err)
	}
	p, err := findParts(w.files)
	if archives := matching(w.files, archiveName); err == errNoData && len(archives) == 1 {
		return visitFile(ctx, archives[0], use)
	} else if err == nil {
		err = use(p)
	}
	return f.blame(err)
}

// visitFile goes by content, and opens f only once, so that f may be a pipe.
func visitFile(ctx context.Context, f file, use func(parts) error) error {
	return f.read(ctx, func(c content) error {
		p, err := findInFile(c)
		if err != nil {
			return err
		}
		return use(p)
	})
}

func findInFile(c content) (parts, error) {
	f := c.reopen()
	var list func(content) ([]file, error)
	switch {
	case c.startsWith("PK\x03\x04"):
		list = zipFiles
	case isTar(c):
		list = tarFiles
	case cifarName.MatchString(f.name):
		return parts{train: cifarPart{f}}, nil
	case isIDX(c) || c.startsWith(npyMagic) || arrayName.MatchString(f.name):
		return parts{train: pair(f, siblings(f))}, nil
	case c.startsWith("\x89PNG") || c.startsWith("\xff\xd8\xff") || c.startsWith("GIF87a") || c.startsWith("GIF89a") || isImageName(f.name):
		return parts{train: imagePart{files: []file{f}}}, nil
	default:
		return parts{train: textPart{f}}, nil
	}
	files, err := list(c)
	if err != nil {
		return parts{}, err
	}
	return findParts(files)
}

// siblings returns the arrays in the folder of f, if f is on disk.
func siblings(f file) (files []file) {
	if f.name == "" {
		return nil
	}
	dir := filepath.Dir(f.path)
	entries, _ := os.ReadDir(dir) // without them, f has no labels, and that is reported
	for _, e := range entries {
		if !e.IsDir() && !litter(e.Name()) {
			files = append(files, diskFile(filepath.Join(dir, e.Name()), e.Name(), regularFlags))
		}
	}
	return matching(files, arrayName)
}

var (
	archiveName = regexp.MustCompile(`(?i)\.(tar|tar\.gz|tgz|zip|npz)$`)
	cifarName   = regexp.MustCompile(`^(data_batch_\d+|test_batch)\.bin(\.gz)?$`)
	arrayName   = regexp.MustCompile(`(?i)(ubyte|\.idx\d?|\.npy)(\.gz)?$`)
	tableName   = regexp.MustCompile(`(?i)\.(csv|tsv|data|libsvm|svm|train|test)(\.gz|\.bz2)?$`)
	textName    = regexp.MustCompile(`(?i)\.txt(\.gz|\.bz2)?$`)

	errNoData = errors.New("it holds no CSV, LIBSVM, NumPy, IDX, CIFAR-10 binary, PNG, JPEG or GIF files (save a workbook as CSV)")
)

func matching(files []file, name *regexp.Regexp) (found []file) {
	for _, f := range files {
		if name.MatchString(path.Base(f.name)) {
			found = append(found, f)
		}
	}
	return found
}

// findParts recognises the files of a folder or an archive by their names.
func findParts(files []file) (parts, error) {
	var images, others []file
	for _, f := range files {
		if isImageName(f.name) {
			images = append(images, f)
		} else {
			others = append(others, f)
		}
	}
	// A few pictures may illustrate other data, and a few tables describe images.
	p, err := findDataFiles(others)
	if len(images) == 0 || err != errNoData && len(images) <= len(others) {
		return p, err
	}
	if p, err = findImages(images); len(others) > 0 {
		p.notes = append(p.notes, "not PNG, JPEG or GIF, so not read: "+names(others))
	}
	return p, err
}

func findDataFiles(files []file) (parts, error) {
	if slices.ContainsFunc(files, func(f file) bool { return path.Base(f.name) == "data_batch_1" }) && matching(files, cifarName) == nil {
		return parts{}, errors.New("it is CIFAR-10's Python version, which is pickled: download the binary version")
	}
	if batches := distinct(matching(files, cifarName)); len(batches) > 0 {
		return divide(batches, func(group []file) (part, error) { return cifarPart(group), nil })
	}
	arrays := distinct(matching(files, arrayName))
	labelled := slices.ContainsFunc(arrays, func(f file) bool { return has(f, labelWords) })
	if labelled || len(arrays) > 0 && matching(files, tableName) == nil {
		samples := slices.DeleteFunc(slices.Clone(arrays), func(f file) bool { return len(arrays) > 1 && !has(f, sampleWords) })
		if len(samples) == 0 {
			return parts{}, fmt.Errorf("cannot tell which of %s holds the samples: name them x and y, or x_train, y_train, x_test and y_test", names(arrays))
		}
		return divide(samples, func(group []file) (part, error) { return pair(group[0], arrays), single(group) })
	}
	for _, name := range []*regexp.Regexp{tableName, textName} {
		texts := slices.DeleteFunc(matching(files, name), func(f file) bool { return has(f, []string{"readme", "license", "licence"}) })
		if len(texts) > 0 {
			return divide(distinct(texts), func(group []file) (part, error) { return textPart{group[0]}, single(group) })
		}
	}
	return parts{}, errNoData
}
