package jobfile

import (
	"encoding/csv"
	"io/fs"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mehler-mc/mehler/internal/arrays"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// table keeps cells as text, since they may be names, or decimals that are meant exactly.
func (d *decoder) table(n *yaml.Node, t *pb.Table, path string) (err error) {
	if !isPath(n) {
		t.Text, err = d.inlineTable(n, path)
		return err
	}
	return d.input(n, path, func(file arrays.File, _ fs.FileMode) error {
		if arrays.IsNPY(file) {
			t.Text, err = npyTable(file)
		} else {
			t.Text, err = arrays.Text(file)
		}
		return err
	})
}

func (d *decoder) inlineTable(n *yaml.Node, path string) (string, error) {
	var text strings.Builder
	var row []string
	writer := csv.NewWriter(&text)
	writer.Comma = '\t'
	err := d.rows(n, path, func(cell *yaml.Node) error {
		if row = append(row, cell.Value); cell.Kind != yaml.ScalarNode {
			return refusal.New("expected one value, not %s", describe(cell))
		}
		return nil
	}, func(int) { _, row = writer.Write(row), row[:0] })
	writer.Flush()
	return text.String(), err
}

func npyTable(file arrays.File) (string, error) {
	m, err := arrays.Matrix(file)
	if err != nil {
		return "", err
	}
	const longest = len("-2.2250738585072014e-308\t")
	var text strings.Builder
	text.Grow(min(longest*len(m.Values), maxAllInputBytes+longest))
	cell := make([]byte, 0, longest)
	for i, x := range m.Values {
		end := byte('\t')
		if (i+1)%int(m.Columns) == 0 {
			end = '\n'
		}
		if text.Write(append(strconv.AppendFloat(cell, x, 'g', -1, 64), end)); text.Len() > maxAllInputBytes {
			return "", refusal.New("its numbers take more than %d MiB as decimals, which is the limit", maxAllInputBytes>>20)
		}
	}
	return text.String(), nil
}
