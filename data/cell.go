package data

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// isMissing recognises what R, pandas, spreadsheets and the UCI archive write for no value.
func isMissing(cell string) bool {
	switch cell {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?":
		return true
	}
	return false
}

// isMissingNumber adds the marks that could be real words in a column of text.
func isMissingNumber(cell string) bool {
	switch cell {
	case "-", "--", "–", "—", ".", "None", "null", "na", `\N`:
		return true
	}
	return isMissing(cell)
}

var (
	missing = float32(math.NaN())

	errWord      = errors.New("is not a number, in a column of numbers: correct it, or leave the cell empty")
	errRange     = errors.New("is infinite or too large for 32 bits")
	errAmbiguous = errors.New("could have a decimal comma or a thousands separator: write it with a decimal point and no separator")
)

// A decimalMark is "." or ",", or "" if a table does not show which it uses.
// It matters only for numbers such as 1,234 and 1.234, which read both ways.
type decimalMark string

var (
	pointNumber = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([, '’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?([eE][-+]?\d+)?$`)
	commaNumber = regexp.MustCompile(`^[-+]?(\d*|[1-9]\d{0,2}([. '’]\d{3})+)(,\d*)?([eE][-+]?\d+)?$`)
	bothWays    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	swapMarks   = strings.NewReplacer(",", ".", ".", ",")
	fromPoint   = strings.NewReplacer(",", "", " ", "", "'", "", "’", "")
	fromComma   = strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "")
)

// number returns the value of a cell, or NaN if it is missing.
func (mark decimalMark) number(cell string) (float32, error) {
	if v, ok := mark.plain(cell); ok {
		return v, nil
	}
	if cell = strings.TrimSpace(cell); isMissingNumber(cell) {
		return missing, nil
	}
	pointed := cell
	if mark == "," {
		pointed = swapMarks.Replace(cell)
	}
	v, err := strconv.ParseFloat(pointed, 64)
	if err != nil {
		v, err = mark.formatted(cell)
	}
	if err == nil && math.IsInf(float64(float32(v)), 0) {
		err = errRange
	}
	return float32(v), err
}

// plain is the quick path for cells such as -12.5. With at most 15 digits, both
// sides of the division are exact, so it rounds as [strconv.ParseFloat] does.
func (mark decimalMark) plain(cell string) (float32, bool) {
	point := byte('.')
	if mark == "," {
		point = ','
	}
	digits, negative := strings.CutPrefix(cell, "-")
	if len(digits) == 0 || len(digits) > 15 {
		return 0, false
	}
	whole, scale := 0.0, 0.0
	for i := range len(digits) {
		if d := digits[i] - '0'; d < 10 {
			whole, scale = whole*10+float64(d), scale*10
		} else if digits[i] == point && scale == 0 && i > 0 {
			scale = 1
		} else {
			return 0, false
		}
	}
	if scale > 0 {
		whole /= scale
	}
	if negative {
		whole = -whole
	}
	return float32(whole), true
}

// undress strips a number of what a spreadsheet's format adds, and returns its scale.
func undress(cell string) (bare string, scale float64) {
	bare, scale = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Sc, r): // currency signs
			return -1
		case unicode.IsSpace(r):
			return ' '
		case r == '−':
			return '-'
		}
		return r
	}, cell)), 1
	if inner, ok := strings.CutPrefix(bare, "("); ok && strings.HasSuffix(inner, ")") {
		bare, scale = inner[:len(inner)-1], -1
	}
	if inner, ok := strings.CutSuffix(bare, "%"); ok {
		bare, scale = inner, scale/100
	}
	return strings.TrimSpace(bare), scale
}

// formatted reads numbers such as $1,234.50, 1.234,5 and 12 %.
func (mark decimalMark) formatted(cell string) (float64, error) {
	if strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' }) {
		return 0, errWord
	}
	cell, scale := undress(cell)
	point, comma := pointNumber.MatchString(cell), commaNumber.MatchString(cell)
	switch {
	case mark == "" && strings.Contains(cell, ",") && bothWays.MatchString(cell):
		return 0, errAmbiguous
	case comma && (!point || mark == ","):
		cell = fromComma.Replace(cell)
	case point:
		cell = fromPoint.Replace(cell)
	}
	v, err := strconv.ParseFloat(cell, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, errWord
	}
	return v * scale, nil
}

// findDecimalMark goes by the numbers that read only one way. Without any, it
// takes the model's mark, or the one that goes with the separator.
func findDecimalMark(rows [][]string, separator rune, model decimalMark) decimalMark {
	votes, anyComma := 0, false
	for _, row := range rows {
		for _, cell := range row {
			if max(votes, -votes) > 1000 || !strings.ContainsAny(cell, ".,") {
				continue
			}
			cell, _ = undress(cell)
			point, comma := pointNumber.MatchString(cell), commaNumber.MatchString(cell)
			anyComma = anyComma || comma && strings.Contains(cell, ",")
			if point && !comma && len(cell) > 1 {
				votes++
			} else if comma && !point && len(cell) > 1 {
				votes--
			}
		}
	}
	switch {
	case votes > 0, votes == 0 && separator == ',' && !(anyComma && model == ","):
		return "."
	case votes < 0, separator == ';' && anyComma:
		return ","
	}
	return model
}

// isWord reports whether a cell is neither a number nor missing.
func (mark decimalMark) isWord(cell string) bool {
	_, err := mark.number(cell)
	return err == errWord
}

// isNumber reports whether a cell is a number, even one that cannot be used.
func (mark decimalMark) isNumber(cell string) bool {
	return !isMissingNumber(cell) && !mark.isWord(cell)
}
