// Package report writes results and listings as tables, JSON or CSV.
package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/mehler-mc/mehler/internal/job"
)

// Format is a form of output.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json"
	CSV   Format = "csv"
)

// Formats lists them all.
var Formats = []Format{Table, JSON, CSV}

// OneLine makes text safe for a terminal: line ends become spaces, and control characters are spelt out.
func OneLine(text string) string {
	var line strings.Builder
	for _, r := range strings.TrimSpace(text) {
		switch {
		case unicode.IsSpace(r):
			line.WriteByte(' ')
		case job.Unprintable(r):
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			line.WriteRune(r)
		}
	}
	return line.String()
}

// WriteJSON writes one indented document. It escapes the control characters that JSON allows and terminals obey.
func WriteJSON[T any](w io.Writer, document T) error {
	data, err := json.MarshalIndent(document, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n", obeyed.ReplaceAllFunc(data, func(char []byte) []byte {
			return fmt.Appendf(nil, `\u%04x`, bytes.Runes(char)[0])
		}))
	}
	return err
}

var obeyed = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// WriteRows writes a header and rows, aligned or as CSV. A table leaves out the columns that are blank throughout.
func WriteRows(w io.Writer, format Format, rows [][]string) error {
	if format == CSV {
		for _, row := range rows {
			for i, cell := range row {
				row[i] = inert(cell)
			}
		}
		return csv.NewWriter(w).WriteAll(rows)
	}
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range withoutBlanks(rows) {
		for _, cell := range row {
			fmt.Fprint(aligned, OneLine(cell), "\t")
		}
		fmt.Fprintln(aligned)
	}
	err := aligned.Flush()
	for line := range strings.Lines(text.String()) {
		if err == nil {
			_, err = fmt.Fprintln(w, strings.TrimRight(line, " \n"))
		}
	}
	return err
}

func withoutBlanks(rows [][]string) [][]string {
	kept := make([][]string, len(rows))
	for i := range rows[0] {
		if len(rows) == 1 || slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			for j, row := range rows {
				kept[j] = append(kept[j], row[i])
			}
		}
	}
	return kept
}

// inert keeps a spreadsheet from taking text for a formula, and a terminal from taking it for a command.
func inert(cell string) string {
	cell = OneLine(cell)
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@") == 0 {
		return "'" + cell
	}
	return cell
}

// full has every digit.
func full(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// Rounded shows a value down to the second digit of its error.
func Rounded(x, stdError float64) string {
	if stdError == 0 || x == 0 || math.IsInf(x, 0) {
		return strconv.FormatFloat(x, 'g', 12, 64)
	}
	last := int(math.Floor(math.Log10(stdError))) - 1
	first := int(math.Floor(math.Log10(max(math.Abs(x), stdError))))
	if first < -6 || first > 9 {
		return strconv.FormatFloat(x, 'e', min(first-last, 15), 64)
	}
	return strconv.FormatFloat(x, 'f', min(max(-last, 0), 15), 64)
}
