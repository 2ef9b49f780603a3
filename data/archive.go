package data

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// litter reports whether an operating system or a notebook left this name behind.
func litter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") && part != ".." || part == "__MACOSX" ||
			strings.EqualFold(part, "Thumbs.db") || strings.EqualFold(part, "desktop.ini")
	})
}

// A walker lists the files under a folder. It follows symbolic links, since
// data sets are often put together from them, but never into an enclosing folder.
type walker struct {
	files   []file
	parents []fs.FileInfo
	entries int
}

func (w *walker) walk(ctx context.Context, dir, prefix string) error {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(w.parents, func(p fs.FileInfo) bool { return os.SameFile(p, info) }) {
		return err
	}
	w.parents = append(w.parents, info)
	defer func() { w.parents = w.parents[:len(w.parents)-1] }()
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if w.entries += len(entries); w.entries > maxFiles {
		return errTooManyFiles
	}
	for _, e := range entries {
		if litter(e.Name()) {
			continue
		}
		full, kind := filepath.Join(dir, e.Name()), e.Type()
		if kind == fs.ModeSymlink {
			if target, err := os.Stat(full); err == nil {
				kind = target.Mode().Type()
			}
		}
		switch kind {
		case fs.ModeDir:
			if err := w.walk(ctx, full, prefix+e.Name()+"/"); err != nil {
				return err
			}
		case 0, fs.ModeSymlink: // a broken link is reported if it is ever opened
			w.files = append(w.files, diskFile(full, prefix+e.Name(), regularFlags))
		}
	}
	return ctx.Err()
}

var errTooManyFiles = fmt.Errorf("it holds more than the limit of %d files", maxFiles)

func isTar(c content) bool {
	head, _ := c.Peek(263)
	return bytes.HasSuffix(head, []byte("ustar\x00")) || bytes.HasSuffix(head, []byte("ustar "))
}

// tarFiles reads an archive's files into memory, since tar cannot be read out of order.
func tarFiles(c content) ([]file, error) {
	var files []file
	var total int64
	for archive := tar.NewReader(c); len(files) <= maxFiles; {
		h, err := archive.Next()
		if err == io.EOF {
			_, err = io.Copy(io.Discard, c) // reaches gzip's checksum
			return files, err
		} else if err != nil {
			return nil, err
		}
		if h.Size > maxUnpacked-total {
			return nil, errUnpacked
		}
		total += h.Size
		name := path.Clean(h.Name)
		if h.Typeflag != tar.TypeReg || litter(name) {
			continue
		}
		b, err := c.readClaimed(archive, h.Size)
		if err != nil {
			return nil, err
		}
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(b)), nil }
		files = append(files, file{c.path + ": " + name, name, h.Size, false, open})
	}
	return nil, errTooManyFiles
}

// zipFiles lists an archive's files, which unpack when they are opened.
func zipFiles(c content) ([]file, error) {
	at, size := c.at, c.size
	if at == nil {
		b, err := io.ReadAll(io.LimitReader(c, maxUnpacked))
		if err != nil {
			return nil, err
		}
		at, size = bytes.NewReader(b), int64(len(b))
	}
	archive, err := zip.NewReader(at, size)
	if err != nil {
		return nil, fmt.Errorf("the archive is damaged or cut off: %w", err)
	}
	if len(archive.File) > maxFiles {
		return nil, errTooManyFiles
	}
	var files []file
	var total uint64
	for _, member := range archive.File {
		if member.UncompressedSize64 > maxUnpacked-total { // package zip holds a member to this size
			return nil, errUnpacked
		}
		total += member.UncompressedSize64
		if name := path.Clean(member.Name); member.Mode().IsRegular() && !litter(name) {
			held := int64(min(member.CompressedSize64, uint64(size)))
			files = append(files, file{c.path + ": " + name, name, held, true, member.Open})
		}
	}
	return files, nil
}
