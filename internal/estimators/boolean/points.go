package boolean

import (
	"iter"
	"slices"

	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/rng"
)

// What drawing a row takes, and what a batch takes however few its rows.
const (
	rowSeconds   = 1.4e-9
	batchSeconds = 20e-9
)

// draw is a run of uniform batches. Short batches are drawn several at a time.
type draw struct{ variables, batches int }

func newDraw(f *cube.Function) draw {
	const rows = 512
	return draw{len(f.Variables), max(1, rows/len(f.Variables))}
}

func (d draw) rows() int   { return d.variables * d.batches }
func (d draw) points() int { return cube.Batch * d.batches }

// seconds is the time to draw the batches and to do the given work on each.
func (d draw) seconds(each float64) float64 {
	return float64(d.rows())*rowSeconds + float64(d.batches)*(batchSeconds+each)
}

// fill draws into rows, and goes through the batches.
func (d draw) fill(rows []cube.Row, stream *rng.Stream) iter.Seq[[]cube.Row] {
	stream.Rows(rows)
	return slices.Chunk(rows, d.variables)
}

// share estimates a probability from independent trials.
func share(hits, trials uint64) estimate.Estimate {
	n := float64(max(2, trials))
	mean := float64(hits) / float64(max(1, trials))
	return estimate.Proportion(estimate.Shares{Units: trials, Mean: mean, Variance: mean * (1 - mean) * n / (n - 1), Step: 1})
}

// shareUnless is share, but for trials that may be known to all come out alike.
func shareUnless(alike bool, hits, trials uint64) estimate.Estimate {
	if alike {
		return estimate.Certain(float64(min(1, hits)))
	}
	return share(hits, trials)
}
