//go:build unix && browser

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mehler-mc/mehler/internal/testbed"
)

// TestSnippets runs each section of docs/api.md as one script. Each line of a text block must be in what it prints.
func TestSnippets(t *testing.T) {
	page, err := os.ReadFile("../docs/api.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range strings.Split(string(page), "\n## ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			b := testbed.New(t)
			b.Setenv("PATH", filepath.Dir(testbed.Program(t, "mehler"))+":"+os.Getenv("PATH"))
			if strings.Contains(section, "grpcurl") {
				b.Coordinator()
				b.Worker()
			}
			var script, promised string
			for _, block := range fenced.FindAllStringSubmatch(section, -1) {
				switch block[1] {
				case "sh":
					script += block[2]
				case "python":
					script += "python3 - <<'END'\n" + block[2] + "END\n"
				case "text":
					promised += block[2]
				}
			}
			if script == "" {
				t.Fatal("the section has no snippet")
			}
			squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
			printed := b.Run("bash", "-euo", "pipefail", "-c", script)
			for line := range strings.Lines(promised) {
				if !strings.Contains(squeezed(printed), squeezed(line)) {
					t.Errorf("%q is not in\n%s", line, printed)
				}
			}
		})
	}
}
