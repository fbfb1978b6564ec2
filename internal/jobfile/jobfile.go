// Package jobfile reads a job file, and the files that it names, into a job.
package jobfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mehler-mc/mehler/internal/arrays"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Limits on what is read.
const (
	maxJobFileBytes = 8 << 20
	// An array of 128 MiB may have a header too.
	maxInputBytes    = 128<<20 + 1<<16
	maxAllInputBytes = 2 * maxInputBytes
	maxDepth         = 64
	// maxNodes is more than a file within its limit can hold, except through aliases.
	maxNodes = maxJobFileBytes / 2
)

// File is a job file that has been read, but not checked against its estimator.
type File struct {
	Spec  *pb.JobSpec
	path  string
	lines map[string]int // by dotted path
}

// Read reads the job file at a path, or standard input for "-".
func Read(path string) (*File, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = readAtMost(os.Stdin, 0, maxJobFileBytes)
	} else {
		data, err = ReadInput(path, maxJobFileBytes)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return Parse(path, data)
}

// Parse reads a job file's content. The files that it names are relative to its path.
func Parse(path string, data []byte) (*File, error) {
	f := &File{Spec: &pb.JobSpec{}, path: path, lines: map[string]int{}}
	root, err := parseYAML(data)
	if err == nil {
		d := &decoder{folder: filepath.Dir(path), lines: f.lines}
		err = d.message(root, f.Spec.ProtoReflect(), "")
	}
	if err != nil {
		return nil, f.Locate(err)
	}
	return f, nil
}

// Locate puts the file's name, and the line of the field at fault, before a refusal. It passes other errors through.
func (f *File) Locate(err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	for field := refused.Field; field != ""; field = field[:max(0, strings.LastIndexAny(field, ".["))] {
		if line, ok := f.lines[field]; ok {
			return fmt.Errorf("%s:%d: %w", f.path, line, err)
		}
	}
	return fmt.Errorf("%s: %w", f.path, err)
}

func parseYAML(data []byte) (*yaml.Node, error) {
	text, err := arrays.Text(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := documents.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, refusal.New("the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, refusal.New("%s%s", strings.TrimPrefix(err.Error(), "yaml: "), likelySlip(text))
		case isNull(document.Content[0]):
		case root != nil:
			return nil, refusal.New("line %d begins a second document; a file holds one job", document.Line)
		default:
			root = document.Content[0]
		}
	}
}

// likelySlip names what the parser's own message does not.
func likelySlip(text string) string {
	for _, slip := range [][2]string{
		{"\n\t", "YAML is indented with spaces, not tabs"},
		{"```", "remove the lines with ```"},
		{"\u00a0", "the file has a no-break space, as pasted text often does"},
		{"// ", "comments begin with #"},
	} {
		if strings.Contains(text, slip[0]) {
			return "; " + slip[1]
		}
	}
	return ""
}
