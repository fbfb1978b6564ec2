// Command gallery runs every example with bin/mehler, and writes docs/gallery.md and its figures.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mehler-mc/mehler/internal/figure"
	"github.com/mehler-mc/mehler/internal/report"
)

const (
	folder  = "docs/gallery"
	heading = "# Gallery\n\nEach figure is what `mehler run EXAMPLE --plot FILE` draws. A result that is one number is shown by " +
		"`mehler plot --convergence` instead.\n`make gallery` rewrites this page. [Plots](plots.md) explains the figures.\n"
)

func main() {
	if err := write(); err != nil {
		log.Fatal(err)
	}
}

func write() error {
	records, err := os.MkdirTemp("", "mehler-gallery")
	defer os.RemoveAll(records)
	if err = errors.Join(err, os.RemoveAll(folder), os.Mkdir(folder, 0o777)); err != nil {
		return err
	}
	loose, _ := filepath.Glob("examples/*.yaml")
	filed, _ := filepath.Glob("examples/*/*.yaml")
	var page strings.Builder
	page.WriteString(heading)
	lastFamily := ""
	for _, example := range slices.Concat(loose, filed) {
		name := strings.TrimSuffix(strings.TrimPrefix(example, "examples/"), ".yaml")
		picture := strings.ReplaceAll(name, "/", "-") + ".svg"
		text, err := os.ReadFile(example)
		if err = errors.Join(err, draw(example, filepath.Join(folder, picture), records)); err != nil {
			return fmt.Errorf("%s: %w", example, err)
		}
		if family := filepath.Dir(example); family != lastFamily {
			lastFamily = family
			fmt.Fprintf(&page, "\n## %s\n", family)
		}
		fmt.Fprintf(&page, "\n### [%s](../%s)\n\n%s![The figure of %s](gallery/%s)\n", filepath.Base(name), example, caption(string(text)), name, picture)
	}
	return os.WriteFile(folder+".md", []byte(page.String()), 0o666)
}

func draw(example, picture, records string) error {
	mehler := func(args ...string) ([]byte, error) {
		command := exec.Command("bin/mehler", append(args, "--state-dir", records)...)
		command.Stderr = os.Stderr
		return command.Output()
	}
	result, err := mehler("run", example, "--plot", picture, "--output", "json")
	if err != nil {
		return err
	}
	d, err := report.ReadDocument(result)
	if err != nil {
		return err
	}
	name := figure.Names(d)[0]
	drawn := slices.DeleteFunc(d.Estimates, func(e report.Estimate) bool { return e.Name != name })
	if len(drawn) == 1 && drawn[0].StdError > 0 && d.StoppedBy != "complete" {
		_, err = mehler("plot", d.ID, "--local", "--convergence", "-o", picture)
	}
	return err
}

// caption is the comment that an example begins with, as a paragraph.
func caption(example string) (paragraph string) {
	for line := range strings.Lines(example) {
		words, isComment := strings.CutPrefix(line, "#")
		if !isComment {
			break
		}
		paragraph += strings.TrimLeft(markup.Replace(words), " ")
	}
	return strings.TrimLeft(paragraph+"\n", "\n")
}

var markup = strings.NewReplacer("*", `\*`, "<", "&lt;")
