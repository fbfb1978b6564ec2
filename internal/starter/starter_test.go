package starter_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/mehler-mc/mehler/internal/figure"
	"github.com/mehler-mc/mehler/internal/jobtest"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/report"
	"github.com/mehler-mc/mehler/internal/starter"
)

// The kinds come from the job's message, so a new estimator fails here until it has a starter.
func TestEveryEstimatorHasAStarterThatRunsAndPlots(t *testing.T) {
	for _, kind := range starter.Kinds() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			text, err := starter.Job(kind)
			jobtest.Must(t, err)
			if name := jobtest.Job(t, text).EstimatorName(); name != kind {
				t.Fatal("it is a job for", name)
			}
			if !strings.Contains(text, ".\n"+kind+":") {
				t.Errorf("the estimator has no comment:\n%s", text)
			}
			if _, err := exec.LookPath("python3"); err != nil && strings.Contains(text, "- python3") {
				t.Skip(err)
			}
			d := report.NewDocument(jobtest.Run(t, text).Result)
			for _, name := range append(figure.Names(d), "") {
				f, err := figure.Of(d, figure.Options{Estimate: name})
				jobtest.Must(t, err)
				svg, err := f.Render(figure.Page{Format: "svg", Width: figure.DefaultWidth})
				if err != nil || strings.Contains(string(svg), "NaN") || strings.Count(string(svg), "<text") < 3 {
					t.Errorf("%s: %v\n%s", name, err, svg)
				}
			}
		})
	}
}

func TestMisspeltKind(t *testing.T) {
	if _, err := starter.Job("noise-stability"); !refusal.Is(err) || !strings.Contains(err.Error(), "did you mean noise_stability?") {
		t.Error(err)
	}
}
