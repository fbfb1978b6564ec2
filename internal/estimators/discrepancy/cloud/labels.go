package cloud

import (
	"maps"
	"slices"
	"strings"

	"github.com/mehler-mc/mehler/internal/arrays"
	"github.com/mehler-mc/mehler/internal/refusal"
)

// maxRemembered bounds the memory for a column in which every label differs.
const maxRemembered = 1 << 12

// labels sorts the cells of the label column into red, blue and missing.
type labels struct {
	red []string
	// spellings holds, for each red label, the cells that match it in some case.
	spellings [][]string
	seen      map[string]colour
}

type colour struct{ red, present bool }

func newLabels(red []string) *labels {
	return &labels{red: red, spellings: make([][]string, len(red)), seen: map[string]colour{}}
}

// byValue makes 1, 1.0 and 1e0 one label.
func byValue(label string) string {
	if number, err := arrays.AppendExact(nil, strings.Replace(label, ",", ".", 1)); err == nil {
		return string(number)
	}
	return strings.Join(strings.Fields(label), " ")
}

func (l *labels) classify(cell string) (red, present bool) {
	c, known := l.seen[cell]
	if known {
		return c.red, c.present
	}
	value := byValue(cell)
	for i, label := range l.red {
		if strings.EqualFold(value, byValue(label)) {
			if c.red = true; len(l.spellings[i]) < maxRemembered && !slices.Contains(l.spellings[i], value) {
				l.spellings[i] = append(l.spellings[i], value)
			}
		}
	}
	if c.present = c.red || !arrays.Blank(cell); len(l.seen) < maxRemembered {
		l.seen[cell] = c
	}
	return c.red, c.present
}

// check refuses a red label that never came up, or that came up in several cases which the job does not all list.
func (l *labels) check() error {
	for i, spellings := range l.spellings {
		unlisted := func(value string) bool {
			return !slices.ContainsFunc(l.red, func(label string) bool { return byValue(label) == value })
		}
		switch {
		case len(spellings) == 0:
			return refusal.New("no row has the label %.40q; the labels are %s", l.red[i], list(slices.Sorted(maps.Keys(l.seen))))
		case len(spellings) > 1 && slices.ContainsFunc(spellings, unlisted):
			return refusal.New("the labels %s differ only in case; list them all as red, or rename those that are blue", list(spellings))
		}
	}
	return nil
}
