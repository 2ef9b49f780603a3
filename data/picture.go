package data

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // registers the format, as do the next two
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
)

// A picture is a view of 8-bit pixels, grey or RGB. The pixel in row y and
// column x starts at origin + y·down + x·across, so turning it copies nothing.
type picture struct {
	Shape
	pix                  []byte
	origin, down, across int
}

// scratch holds an image file, in memory that serves the next one too.
type scratch struct {
	file   bytes.Buffer
	reader bufio.Reader // or package image would allocate one each time
}

func (s *scratch) rewind() io.Reader {
	s.reader.Reset(bytes.NewReader(s.file.Bytes()))
	return &s.reader
}

// bounds reads the header, and refuses one that claims too much.
func (s *scratch) bounds() (image.Rectangle, error) {
	const densest = 8 * 1032 // pixels a byte: one bit each, at deflate's best ratio
	config, _, err := image.DecodeConfig(s.rewind())
	switch pixels := int64(config.Width) * int64(config.Height); {
	case errors.Is(err, image.ErrFormat):
		err = errors.New("it is not a PNG, JPEG or GIF image")
	case err != nil:
	case pixels < 1 || pixels > maxPixels:
		err = fmt.Errorf("an image of %d×%d pixels is outside the limit of 1 to %d", config.Width, config.Height, maxPixels)
	case pixels > densest*int64(s.file.Len()):
		err = fmt.Errorf("its header claims %d×%d pixels: %w", config.Width, config.Height, errCutOff)
	}
	return image.Rect(0, 0, config.Width, config.Height), err
}

// decode returns what a viewer shows, on white.
func (s *scratch) decode() (picture, error) {
	bounds, err := s.bounds()
	if err != nil {
		return picture{}, err
	}
	decoded, _, err := image.Decode(s.rewind())
	if err != nil {
		return picture{}, err
	}
	turn := orientation(s.file.Bytes())
	if grey, ok := decoded.(*image.Gray); ok {
		return picture{Shape{bounds.Dy(), bounds.Dx(), 1}, grey.Pix, 0, grey.Stride, 1}.turn(turn), nil
	}
	rgb, ok := decoded.(*image.RGBA)
	if !ok || !rgb.Opaque() {
		rgb = image.NewRGBA(bounds)
		draw.Draw(rgb, bounds, image.White, image.Point{}, draw.Src)
		draw.Draw(rgb, bounds, decoded, image.Point{}, draw.Over)
	}
	return picture{Shape{bounds.Dy(), bounds.Dx(), 3}, rgb.Pix, 0, rgb.Stride, 4}.turn(turn), nil
}

// orientation returns a JPEG file's Exif orientation, from 1 to 8, or else 0.
// Phones store the sensor's pixels and leave the turning to the viewer.
func orientation(b []byte) int {
	b, isJPEG := bytes.CutPrefix(b, []byte("\xff\xd8"))
	for isJPEG && len(b) >= 4 && b[0] == 0xff && b[1] >= 0xe0 { // application segments come first
		end := min(len(b), max(4, 2+int(binary.BigEndian.Uint16(b[2:]))))
		tiff, isExif := bytes.CutPrefix(b[4:end], []byte("Exif\x00\x00"))
		if b = b[end:]; !isExif || len(tiff) < 8 {
			continue
		}
		var order binary.ByteOrder = binary.BigEndian
		if tiff[0] == 'I' {
			order = binary.LittleEndian
		}
		// A directory is a count, then entries of 12 bytes: tag, type, length and value.
		dir := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff))):]
		for i := 0; 2+12*(i+1) <= len(dir) && i < int(order.Uint16(dir)); i++ {
			if entry := dir[2+12*i:]; order.Uint16(entry) == 0x0112 {
				return int(order.Uint16(entry[8:]))
			}
		}
	}
	return 0
}

const transposed = 5 // in Exif's numbering

// turn applies an Exif orientation.
func (p picture) turn(orientation int) picture {
	if orientation >= transposed && orientation <= 8 {
		p.Height, p.Width, p.down, p.across = p.Width, p.Height, p.across, p.down
		orientation -= 4
	}
	if orientation == 2 || orientation == 3 {
		p.origin, p.across = p.origin+(p.Width-1)*p.across, -p.across
	}
	if orientation == 3 || orientation == 4 {
		p.origin, p.down = p.origin+(p.Height-1)*p.down, -p.down
	}
	return p
}

// convert writes p to dst in a grey or RGB shape, and reports whether colour was lost.
func (p picture) convert(dst []byte, to Shape) (lostColour bool) {
	if p.Width > 16*p.Height && p.Width > to.Width { // made taller first, a long strip would fill the memory
		p = p.turn(transposed).squeeze(to.Width).squeeze(to.Height).turn(transposed)
	} else if p.Height != to.Height || p.Width != to.Width {
		p = p.squeeze(to.Height).squeeze(to.Width)
	}
	for y := range to.Height {
		at, row := p.origin+y*p.down, dst[y*to.Width*to.Channels:][:to.Width*to.Channels]
		if p.Channels == to.Channels && p.across == to.Channels {
			copy(row, p.pix[at:])
			continue
		}
		for x, step := 0, p.Channels/3; x < to.Width; x, at = x+1, at+p.across {
			r, g, b := p.pix[at], p.pix[at+step], p.pix[at+2*step]
			if to.Channels == 3 {
				row[3*x], row[3*x+1], row[3*x+2] = r, g, b
			} else {
				row[x] = byte((299*int(r) + 587*int(g) + 114*int(b) + 500) / 1000) // Rec. 601 luma
				lostColour = lostColour || r != g || g != b
			}
		}
	}
	return lostColour
}

// squeeze resamples p to n rows and transposes it, so two calls resize both ways.
// Its triangular filter widens when it shrinks, so that every pixel counts.
func (p picture) squeeze(n int) picture {
	line := p.Width * p.Channels
	out := picture{Shape{p.Width, n, p.Channels}, make([]byte, n*line), 0, p.Channels, line}
	ratio := float64(p.Height) / float64(n)
	radius := max(ratio, 1)
	sums := make([]int64, line)
	for i := range n {
		clear(sums)
		centre, total := (float64(i)+0.5)*ratio, int64(0)
		for y := max(0, int(centre-radius)); y < min(p.Height, int(centre+radius)+1); y++ {
			weight := int64(max(0, 1-math.Abs(float64(y)+0.5-centre)/radius) * (1 << 16))
			total += weight
			for k, at := 0, p.origin+y*p.down; k < line; at += p.across {
				for _, v := range p.pix[at:][:p.Channels] {
					sums[k] += weight * int64(v)
					k++
				}
			}
		}
		for k, sum := range sums {
			out.pix[i*line+k] = byte((sum + total/2) / total)
		}
	}
	return out
}
