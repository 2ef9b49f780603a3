package picture

import (
	"image"
	"image/color"
	"image/draw"
	"strings"
)

// A Row is a line of a [Grid].
type Row struct {
	Title, Note string // in the few letters that the font has
	Tiles       []*image.RGBA
}

// Grid lays out rows of tiles, all of one size, beside their captions.
// It enlarges small tiles by a whole factor.
func Grid(rows []Row) *image.RGBA {
	const margin, gap, side, textZoom = 12, 4, 64, 2
	const lineHeight = (glyphHeight + 2) * textZoom
	size := rows[0].Tiles[0].Bounds().Size()
	zoom := max(1, side/max(size.X, size.Y))
	pitch := image.Pt(size.X*zoom+gap, max(size.Y*zoom, 2*lineHeight)+gap)
	letters, columns := 0, 0
	for _, row := range rows {
		letters, columns = max(letters, len(row.Title), len(row.Note)), max(columns, len(row.Tiles))
	}
	left := 2*margin + letters*glyphWidth*textZoom
	grid := image.NewRGBA(image.Rect(0, 0, left+columns*pitch.X-gap+margin, len(rows)*pitch.Y-gap+2*margin))
	draw.Draw(grid, grid.Bounds(), image.White, image.Point{}, draw.Src)
	for r, row := range rows {
		top := margin + r*pitch.Y
		middle := top + (pitch.Y-gap)/2 + textZoom
		enlarge(grid, image.Pt(margin, middle-lineHeight), text(row.Title, color.Gray{0x11}), textZoom)
		enlarge(grid, image.Pt(margin, middle), text(row.Note, color.Gray{0x77}), textZoom)
		for c, tile := range row.Tiles {
			enlarge(grid, image.Pt(left+c*pitch.X, top), tile, zoom)
		}
	}
	return grid
}

// enlarge draws each pixel of src as a square, with the corner of the first at a point.
func enlarge(dst *image.RGBA, at image.Point, src *image.RGBA, zoom int) {
	for y := range src.Bounds().Dy() * zoom {
		for x := range src.Bounds().Dx() * zoom {
			if c := src.RGBAAt(x/zoom, y/zoom); c.A > 0 {
				dst.SetRGBA(at.X+x, at.Y+y, c)
			}
		}
	}
}

// The standard library has no font. This one has what the captions need.
const (
	glyphWidth, glyphHeight = 6, 9
	glyphNames              = "0123456789%aceghilnoprstuy"
)

var glyphs = strings.Split(`
.###. ..#.. .###. .###. ...#. ##### ..##. ##### .###. .###. ##... ..... ..... ..... ..... #.... ..#.. .##.. ..... ..... ..... ..... ..... .#... ..... .....
#...# .##.. #...# #...# ..##. #.... .#... ....# #...# #...# ##..# ..... ..... ..... ..... #.... ..... ..#.. ..... ..... ..... ..... ..... .#... ..... .....
#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...# ...#. .###. .###. .###. .#### ####. .##.. ..#.. ####. .###. ####. #.##. .#### ####. #...# #...#
#...# ..#.. ...#. ..##. #..#. ....# ####. ..#.. .###. .#### ..#.. ....# #.... #...# #...# #...# ..#.. ..#.. #...# #...# #...# ##..# #.... .#... #...# #...#
#...# ..#.. ..#.. ....# ##### ....# #...# .#... #...# ....# .#... .#### #.... ##### #...# #...# ..#.. ..#.. #...# #...# #...# #.... .###. .#... #...# #...#
#...# ..#.. .#... #...# ...#. #...# #...# .#... #...# ...#. #..## #...# #.... #.... #...# #...# ..#.. ..#.. #...# #...# #...# #.... ....# .#..# #...# #...#
.###. .###. ##### .###. ...#. .###. .###. .#... .###. .##.. ...## .#### .###. .###. .#### #...# .###. .###. #...# .###. ####. #.... ####. ..##. .#### .####
..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ....# ..... ..... ..... ..... ..... #.... ..... ..... ..... ..... ....#
..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .###. ..... ..... ..... ..... ..... #.... ..... ..... ..... ..... .###.`[1:], "\n")

// text writes a line in ink on nothing. A letter that the font lacks is a space.
func text(line string, ink color.Color) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, len(line)*glyphWidth, glyphHeight))
	for i := range len(line) {
		glyph := strings.IndexByte(glyphNames, line[i])
		if glyph < 0 {
			continue
		}
		for y, dots := range glyphs {
			for x, dot := range dots[glyph*glyphWidth:][:glyphWidth-1] {
				if dot == '#' {
					picture.Set(i*glyphWidth+x, y, ink)
				}
			}
		}
	}
	return picture
}
