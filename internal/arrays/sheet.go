package arrays

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/mehler-mc/mehler/internal/refusal"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes a file as UTF-8, or as its byte-order mark says, with \n for every line end.
func Text(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return lineEnds.Replace(string(text)), err
}

// Row is one record of a sheet. Its cells are trimmed, and valid until the next row is read.
type Row struct {
	Line  int
	Cells []string
}

// Sheet is delimited text: commas, semicolons, tabs, bars or runs of spaces.
type Sheet struct {
	text      string
	separator rune
	// Width is the number of cells in every row.
	Width int
	// decimalComma is true once a cell has shown that commas are not between thousands.
	decimalComma bool
}

// sampleRows is how many rows decide the separator and the width.
const sampleRows = 50

// NewSheet works out the separator: the one that splits the most rows into equally many cells.
func NewSheet(text string) (*Sheet, error) {
	if strings.ContainsRune(text, 0) {
		return nil, refusal.New("this is not a text file; save it as CSV in UTF-8")
	}
	best, bestVotes := &Sheet{text: text, separator: ',', Width: 1}, 0
	for _, separator := range []rune{'\t', ';', ',', '|', ' '} {
		s := &Sheet{text: text, separator: separator}
		// Runs of spaces also split "1, 2" and titles, so they count only where nothing else does.
		if votes := s.measure(); s.Width > 1 && votes > bestVotes && (separator != ' ' || 2*bestVotes < votes) {
			best, bestVotes = s, votes
		}
	}
	best.decimalComma = best.separator != ',' && strings.Contains(text, ",") && decimalComma.MatchString(text)
	return best, nil
}

// measure sets the width to the most common one among the first rows, and returns how many have it.
func (s *Sheet) measure() (votes int) {
	rows, counts, filled := 0, map[int]int{}, 0
	_ = s.records(func(row Row) error {
		width := len(row.Cells)
		if counts[width]++; counts[width] > votes || counts[width] == votes && width > s.Width {
			s.Width, votes = width, counts[width]
		}
		filled = max(filled, len(trimBlanks(row.Cells, 0)))
		if rows++; rows == sampleRows {
			return io.EOF
		}
		return nil
	})
	s.Width = min(s.Width, filled)
	return votes
}

func trimBlanks(cells []string, keep int) []string {
	for len(cells) > keep && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// records visits every row that is not blank, a comment or Excel's "sep=" line.
func (s *Sheet) records(visit func(Row) error) error {
	reader := csv.NewReader(strings.NewReader(s.text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord, reader.TrimLeadingSpace = s.separator, -1, true, s.separator != '\t'
	for {
		cells, err := reader.Read()
		parse, malformed := errors.AsType[*csv.ParseError](err)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case len(cells) > 0 && isRemark(cells[0]):
			continue
		case malformed:
			return refusal.New("line %d: %v", parse.StartLine, parse.Err)
		}
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
		}
		if len(trimBlanks(cells, 0)) == 0 {
			continue
		}
		line, _ := reader.FieldPos(0)
		if err := visit(Row{line, cells}); err != nil {
			return err
		}
	}
}

func isRemark(firstCell string) bool {
	return strings.HasPrefix(firstCell, "#") && !Missing(firstCell) || strings.HasPrefix(firstCell, "sep=")
}

// Rows visits the header, if there is one, and the data. It skips titles above them, and refuses ragged rows.
func (s *Sheet) Rows(visit func(Row) error) error {
	started := false
	return s.records(func(row Row) error {
		title := len(trimBlanks(row.Cells, 0)) < s.Width || len(row.Cells) > s.Width && s.separator == ' '
		if !started && title && IsHeader(row.Cells[:1]) && (len(row.Cells) != s.Width || len(trimBlanks(row.Cells, 0)) == 1) {
			return nil
		}
		started = true
		if row.Cells = trimBlanks(row.Cells, s.Width); len(row.Cells) != s.Width {
			return refusal.New("line %d has %d cells, but other lines have %d", row.Line, len(row.Cells), s.Width)
		}
		return visit(row)
	})
}

// IsHeader tells whether every cell is a name, and none a number or a mistyped one.
func IsHeader(cells []string) bool {
	if cells[0] == "" {
		return false
	}
	return !slices.ContainsFunc(cells, func(cell string) bool {
		_, err := Number(cell)
		return err == nil || Missing(cell) && cell != "" || strings.ContainsAny(cmp.Or(cell, " ")[:1], "0123456789+-.")
	})
}

var (
	// A comma after a lone 0, or before other than three digits, cannot be between thousands.
	decimalComma = regexp.MustCompile(`\d,(\d{1,2}|\d{4,})(\D|$)|(^|[^\d.,])0,\d`)
	thousands    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,]\d{3})+$`)
)

// Decimal gives a cell a decimal point if the sheet uses decimal commas. It refuses one that reads two ways.
func (s *Sheet) Decimal(cell string) (string, error) {
	comma := strings.Contains(cell, ",")
	if comma != s.decimalComma && thousands.MatchString(cell) {
		return "", refusal.New("%q reads two ways; save the file with decimal points and no mark between thousands", cell)
	}
	if comma && !strings.Contains(cell, ".") && strings.Count(cell, ",") == 1 {
		return strings.Replace(cell, ",", ".", 1), nil
	}
	return cell, nil
}
