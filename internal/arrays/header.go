package arrays

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mehler-mc/mehler/internal/refusal"
)

// Read passes the columns' names to begin, if any, and then each row of data to visit. Without a header the names are 1, 2, ….
// It skips titles, remarks and a column of row names, and refuses ragged rows. If the caller expects a column
// by name, heading is that name, and a row that holds it is the header whatever else it holds.
func (s *Sheet) Read(heading string, begin func(names []string) error, visit func(Row) error) error {
	r := &reading{Sheet: s, begin: begin, visit: visit}
	if !isNumeric(heading) {
		r.heading = heading
	}
	switch err := s.records(r.add); {
	case err != nil:
		return err
	case r.rows == 0:
		return refusal.New("it holds no numbers")
	case r.countingLine > 0 && r.rows > 1:
		return refusal.New("line %d may be pandas' column numbers; delete it, or write 0.0 if it is data", r.countingLine)
	}
	return nil
}

// reading is the state of one pass over a sheet.
type reading struct {
	*Sheet
	heading string
	begin   func(names []string) error
	visit   func(Row) error

	names          []string
	preamble, rows int
	skip           int // 1 if the first column holds row names
	// countingLine is that of a first row 0, 1, 2, …, for as long as no other row holds a whole number.
	countingLine int
	// doubtful is the line of a title that holds a number, and so may be data unless a header follows.
	doubtful int
}

func (r *reading) add(row Row, remark bool) error {
	row.Cells = trimBlanks(row.Cells, r.width)
	switch {
	case remark:
		return r.remark(row)
	case r.rows == 0 && r.preamble < sampleRows && r.above(row):
		r.preamble++
		return nil
	case len(row.Cells) != r.width:
		return refusal.New("line %d has %d cells, but other lines have %d", row.Line, len(row.Cells), r.width)
	case r.rows == 0:
		if err := r.first(row); err != nil {
			return err
		}
	case r.countingLine > 0 && slices.ContainsFunc(row.Cells, isWhole):
		r.countingLine = 0
	}
	r.rows++
	return r.visit(Row{row.Line, row.Cells[r.skip:]})
}

func (r *reading) remark(row Row) error {
	cells := row.Cells
	spaced := cells[0] == "#" || strings.HasPrefix(cells[0], "# ")
	if cells[0] = strings.TrimSpace(cells[0][1:]); cells[0] == "" && r.separator == ' ' {
		cells = cells[1:]
	}
	switch {
	case len(cells) != r.width:
	case r.rows == 0 && r.names == nil && r.hasHeading(cells): // as numpy.savetxt writes a header
		r.setNames(cells)
	case !spaced && r.width > 1 && slices.ContainsFunc(cells[1:], isNumeric):
		return refusal.New("line %d starts with #, but looks like data; put a space after the # to leave it out, or quote the cell", row.Line)
	}
	return nil
}

// above takes a row that precedes the data, and tells whether it was one.
func (r *reading) above(row Row) bool {
	cells, filled := row.Cells, len(trimBlanks(row.Cells, 0))
	switch {
	case len(cells) == r.width-1 && r.names == nil && areNames(cells) && r.quotesRowNames():
		r.setNames(append([]string{""}, cells...))
	case len(cells) != r.width || filled == 1 && r.width > 1:
		// A title. Runs of spaces cut one into any number of cells.
		if slices.ContainsFunc(cells, isNumber) && r.separator != ' ' {
			r.doubtful = cmp.Or(r.doubtful, row.Line)
		}
		return r.names == nil && areNames(cells[:1]) && (filled < r.width || r.separator == ' ')
	case r.names != nil && (r.width > 1 && r.separator != ' ' || !areNames(cells)):
		return false
	case r.hasHeading(cells) || areNames(cells) || cells[0] == "" && (counts(cells[1:]) || areNames(cells[1:])):
		r.setNames(cells)
	default:
		return false
	}
	return true
}

// quotesRowNames recognises R's write.table, whose header has no cell over the row names.
func (r *reading) quotesRowNames() bool {
	_, rest := cutLine(r.text)
	return strings.HasPrefix(r.text, `"`) && strings.HasPrefix(rest, `"1"`)
}

func (r *reading) hasHeading(cells []string) bool {
	return r.heading != "" && slices.ContainsFunc(cells, func(cell string) bool { return strings.EqualFold(cell, r.heading) })
}

func (r *reading) setNames(cells []string) {
	if r.skip = 0; cells[0] == "" || cells[0] == "Unnamed: 0" { // as pandas and R write them
		r.skip = 1
	}
	r.names = slices.Clone(cells[r.skip:])
}

func (r *reading) first(row Row) error {
	if r.names == nil {
		if err := r.numberColumns(row); err != nil {
			return err
		}
	}
	if r.begin == nil {
		return nil
	}
	return r.begin(r.names)
}

func (r *reading) numberColumns(row Row) error {
	if r.doubtful > 0 {
		return refusal.New("line %d has fewer cells than other lines; mend it, or delete it if it is a title", r.doubtful)
	}
	// Inline rows and NPY files arrive with tabs, and have no such line.
	if r.width > 1 && r.separator != '\t' && counts(row.Cells) {
		r.countingLine = row.Line
	}
	for i := 0; i < r.width && r.begin != nil; i++ {
		r.names = append(r.names, strconv.Itoa(i+1))
	}
	return nil
}

// areNames tells whether every cell is a name, and none a number or a mistyped one.
func areNames(cells []string) bool {
	return len(cells) > 0 && cells[0] != "" && !slices.ContainsFunc(cells, func(cell string) bool {
		return cell != "" && (isNumeric(cell) || Missing(cell) || spreadsheetError(cell) && cell[0] == '#')
	})
}

// isNumeric tells whether a cell is a number or starts as one does.
func isNumeric(cell string) bool {
	first, _ := utf8.DecodeRuneInString(cell)
	return unicode.IsDigit(first) || strings.ContainsRune("+-−－.", first) || isNumber(cell)
}

func isNumber(cell string) bool {
	_, err := Number(cell)
	return err == nil
}

func isWhole(cell string) bool { return !strings.ContainsAny(cell, ".,eE") && isNumeric(cell) }

func counts(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
