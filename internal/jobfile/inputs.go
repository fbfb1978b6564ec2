package jobfile

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/mehler-mc/mehler/internal/arrays"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// isPath tells a file's name from a number, even a mistyped one.
func isPath(n *yaml.Node) bool {
	_, err := arrays.Number(n.Value)
	extension := filepath.Ext(n.Value)
	return n.Kind == yaml.ScalarNode && err != nil && len(extension) > 1 && unicode.IsLetter(rune(extension[1])) && !arrays.Missing(n.Value[1:])
}

func (d *decoder) locate(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(d.folder, name)
}

// input passes use the file that a node names.
func (d *decoder) input(n *yaml.Node, path string, use func(arrays.File, fs.FileMode) error) error {
	err := withFile(d.locate(n.Value), maxInputBytes, func(file *os.File, info fs.FileInfo) error {
		if !info.Mode().IsRegular() {
			return refusal.New("it is not a regular file")
		}
		if d.inputBytes += int(info.Size()); d.inputBytes > maxAllInputBytes {
			return refusal.New("the job's files are larger than %d MiB together, which is the limit", maxAllInputBytes>>20)
		}
		return use(io.NewSectionReader(file, 0, info.Size()), info.Mode())
	})
	if err != nil {
		return refusal.Field(path, "%s: %v", n.Value, err)
	}
	return nil
}

func (d *decoder) matrix(n *yaml.Node, m *pb.Matrix, path string) (err error) {
	switch {
	case isPath(n):
		err = d.input(n, path, func(file arrays.File, _ fs.FileMode) error {
			read, err := arrays.Matrix(file)
			m.Columns, m.Values = read.GetColumns(), read.GetValues()
			return err
		})
	case n.Kind == yaml.MappingNode || isNull(n) || n.Kind == yaml.SequenceNode && len(n.Content) == 0:
		return refusal.Field(path, "expected numbers or the path of a .csv or .npy file")
	default:
		err = d.rows(n, path, func(cell *yaml.Node) error {
			x, err := number(cell)
			m.Values = append(m.Values, x)
			return err
		}, func(width int) { m.Columns = uint64(width) })
	}
	if d.numbers += len(m.Values); d.numbers > arrays.MaxNumbers {
		return refusal.Field(path, "the job's arrays hold more than %d numbers, which is the limit", arrays.MaxNumbers)
	}
	return err
}

// rows visits the cells of a list of equally long rows. A flat list, or one value, is one row.
func (d *decoder) rows(n *yaml.Node, path string, visit func(cell *yaml.Node) error, endRow func(width int)) error {
	width := 0
	row := func(n *yaml.Node, path string) error {
		cells := max(len(n.Content), 1)
		if n.Kind == yaml.SequenceNode && len(n.Content) == 0 {
			return refusal.Field(path, "the row is empty")
		}
		if width > 0 && cells != width {
			return refusal.Field(path, "this row has %d entries, but the first has %d", cells, width)
		}
		width = cells
		defer endRow(width)
		return d.items(n, path, func(cell *yaml.Node, path string) error { return refusal.Within(path, visit(cell)) })
	}
	nested := func(item *yaml.Node) bool {
		return item.Kind == yaml.SequenceNode || item.Alias != nil && item.Alias.Kind == yaml.SequenceNode
	}
	if slices.ContainsFunc(n.Content, nested) {
		return d.items(n, path, row)
	}
	return row(n, path)
}

func (d *decoder) vector(n *yaml.Node, path string) ([]float64, error) {
	m := &pb.Matrix{}
	if err := d.matrix(n, m, path); err != nil {
		return nil, err
	}
	if rows := len(m.Values) / int(m.Columns); rows > 1 && m.Columns > 1 {
		return nil, refusal.Field(path, "expected one row or one column, not %d rows of %d", rows, m.Columns)
	}
	return m.Values, nil
}

func (d *decoder) file(n *yaml.Node, f *pb.File, path string) error {
	if n.Kind != yaml.ScalarNode || isNull(n) {
		return refusal.Field(path, "expected the path of a file, not %s", describe(n))
	}
	return d.input(n, path, func(file arrays.File, mode fs.FileMode) error {
		f.Path, f.Content, f.Executable = filepath.ToSlash(n.Value), make([]byte, file.Size()), mode&0o100 != 0
		_, err := io.ReadFull(io.NewSectionReader(file, 0, file.Size()), f.Content)
		return err
	})
}
