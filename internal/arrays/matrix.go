package arrays

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// MaxNumbers bounds one array, and all of a job's arrays together.
const MaxNumbers = 1 << 25

func tooMany() error {
	return refusal.New("it holds more than %d numbers, which is the limit", MaxNumbers)
}

// IsNPY tells NumPy's format from text.
func IsNPY(data []byte) bool { return bytes.HasPrefix(data, npy.Magic[:]) }

// Matrix reads an NPY or CSV file. An NPY vector is one row.
func Matrix(data []byte) (*pb.Matrix, error) {
	if IsNPY(data) {
		return readNPY(data)
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	sheet, err := NewSheet(text)
	if err != nil {
		return nil, err
	}
	r := matrixReader{sheet: sheet, values: make([]float64, 0, min(sheet.Width*(1+strings.Count(text, "\n")), len(text)/2+1, MaxNumbers))}
	switch err := sheet.Rows(r.add); {
	case err != nil:
		return nil, err
	case len(r.values) == 0:
		return nil, refusal.New("it holds no numbers")
	case r.countingLine > 0 && !r.wholeNumbers && len(r.values) > sheet.Width:
		return nil, refusal.New("line %d may be pandas' column numbers; delete it, or write 0.0 if it is data", r.countingLine)
	}
	return &pb.Matrix{Columns: uint64(sheet.Width - r.skip), Values: r.values}, nil
}

type matrixReader struct {
	sheet  *Sheet
	values []float64
	rows   int
	skip   int // 1 if the first column holds row names

	countingLine int // that of a first row 0, 1, 2, …
	wholeNumbers bool
}

func (r *matrixReader) add(row Row) error {
	r.rows++
	first := r.rows == 1
	switch {
	case first && len(row.Cells) > 1 && row.Cells[0] == "" && (counts(row.Cells[1:]) || IsHeader(row.Cells[1:])):
		r.skip = 1 // as pandas and R write them
		return nil
	case (first || r.sheet.Width == 1 && len(r.values) == 0) && IsHeader(row.Cells):
		return nil
	case len(r.values)+len(row.Cells)-r.skip > MaxNumbers:
		return tooMany()
	case first && len(row.Cells) > 1 && counts(row.Cells):
		r.countingLine = row.Line
	case r.countingLine > 0 && !r.wholeNumbers:
		r.wholeNumbers = slices.ContainsFunc(row.Cells, func(cell string) bool { return !strings.ContainsAny(cell, ".,e") })
	}
	for i, cell := range row.Cells[r.skip:] {
		cell, err := r.sheet.Decimal(cell)
		var x float64
		if err == nil {
			x, err = Number(cell)
		}
		if err != nil {
			return refusal.New("line %d, column %d: %v", row.Line, r.skip+i+1, err)
		}
		r.values = append(r.values, x)
	}
	return nil
}

func counts(cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return true
}
