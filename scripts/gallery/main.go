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
)

const (
	folder  = "docs/gallery"
	heading = "# Gallery\n\nEach figure is what `mehler run EXAMPLE --plot FILE` draws. [Plots](plots.md) explains the figures,\n" +
		"and `make gallery` rewrites this page.\n"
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
		if err = errors.Join(err, mehler(records, "run", example, "--allow-exec", "--plot", filepath.Join(folder, picture)).Run()); err != nil {
			return fmt.Errorf("%s: %w", example, err)
		}
		if family := filepath.Dir(example); family != lastFamily {
			lastFamily = family
			fmt.Fprintf(&page, "\n## %s\n", family)
		}
		fmt.Fprintf(&page, "\n### [%s](../%s)\n\n%s![The figure of %s](gallery/%s)\n", filepath.Base(name), example, caption(string(text)), name, picture)
	}
	return errors.Join(os.WriteFile(folder+".md", []byte(page.String()), 0o666), convergence(records))
}

// convergence draws the figure that docs/plots.md shows.
func convergence(records string) error {
	result := filepath.Join(records, "first.json")
	text, err := mehler(records, "run", "examples/first.yaml", "--output", "json").Output()
	if err = errors.Join(err, os.WriteFile(result, text, 0o666)); err != nil {
		return err
	}
	return mehler(records, "plot", result, "--local", "--convergence", "-o", folder+"/convergence.svg").Run()
}

func mehler(records string, args ...string) *exec.Cmd {
	command := exec.Command("bin/mehler", append(args, "--state-dir", records)...)
	command.Stderr = os.Stderr
	return command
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
