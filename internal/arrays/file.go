package arrays

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is read piece by piece, so that a large one is never held beside its numbers.
type File interface {
	io.ReaderAt
	Size() int64
}

func fromStart(file File) *io.SectionReader { return io.NewSectionReader(file, 0, file.Size()) }

// Text decodes a file as UTF-8, or as its byte-order mark says, with \n for every line end.
func Text(file File) (string, error) {
	var text strings.Builder
	text.Grow(int(file.Size()))
	_, err := io.Copy(&text, transform.NewReader(fromStart(file), unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	return strings.ReplaceAll(strings.ReplaceAll(text.String(), "\r\n", "\n"), "\r", "\n"), err
}
