package job

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/ladder"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// waiverBlocks is the budget, some 16 s of one core, after which a relative target no longer applies to an estimate
// that cannot be told from 0.
const waiverBlocks = 1 << 14

// Verdict is what the stop rule makes of one rung. Whether it stops rests on exactly rounded arithmetic alone.
type Verdict struct {
	StoppedBy string
	Notes     []string
	// Forecast is the number of blocks that the stage will probably need.
	Forecast float64
}

// Judge applies the stop rule to a rung, which is nil before the first, and to its estimates.
func Judge(stop *pb.Stop, plan *pb.Plan, rung *pb.Rung, estimates []estimate.Estimate) Verdict {
	blocks := float64(rung.GetBlocks())
	verdict := Verdict{Forecast: float64(ladder.Top)}
	rule := func(name string, met bool, forecast float64, notes ...string) {
		verdict.Forecast = min(verdict.Forecast, forecast)
		if met && rung != nil && verdict.StoppedBy == "" {
			verdict.StoppedBy, verdict.Notes = name, notes
		}
	}
	if plan.FixedBlocks > 0 {
		rule("complete", rung.GetBlocks() == plan.FixedBlocks, float64(plan.FixedBlocks))
		return verdict
	}

	targets := targetsOf(stop, estimates)
	trusted := rung.GetBlocks() >= plan.TrustedBlocks
	if stop.StdError != nil {
		met, forecast := trusted, float64(plan.TrustedBlocks)
		for e := range targets {
			met, forecast = met && e.StdError() <= *stop.StdError, max(forecast, blocksFor(e, *stop.StdError, blocks))
		}
		rule("std_error", met, forecast)
	}
	if stop.RelativeError != nil {
		met, forecast, notes := judgeRelative(targets, *stop.RelativeError, blocks)
		rule("relative_error", met && trusted, max(forecast, float64(plan.TrustedBlocks)), notes...)
	}
	if stop.Samples != nil {
		needed := (*stop.Samples-1)/plan.SamplesPerBlock + 1
		rule("samples", rung.GetBlocks() >= needed, float64(needed))
	}
	if stop.Time != nil {
		limit, pace := stop.Time.AsDuration().Seconds(), 1/plan.BlockSeconds
		if rung.GetActiveSeconds() > 0 {
			pace = blocks / rung.ActiveSeconds
		}
		rule("time", rung.GetActiveSeconds() >= limit, limit*pace)
	}
	rule("samples", rung.GetBlocks() == ladder.Top, float64(ladder.Top))
	return verdict
}

func targetsOf(stop *pb.Stop, estimates []estimate.Estimate) iter.Seq[estimate.Estimate] {
	return func(yield func(estimate.Estimate) bool) {
		for _, e := range estimates {
			if slices.Contains(stop.Estimates, e.Name) && !yield(e) {
				return
			}
		}
	}
}

func blocksFor(e estimate.Estimate, target, blocks float64) float64 {
	if e.Sampling == 0 {
		return 0
	}
	return blocks * (e.Sampling / target) * (e.Sampling / target)
}

func judgeRelative(targets iter.Seq[estimate.Estimate], relative, blocks float64) (met bool, forecast float64, notes []string) {
	met = true
	for e := range targets {
		if e.Scaled != nil {
			e = e.Scaled.Named(e.Name, e.At...)
		}
		target := relative * math.Abs(e.Value)
		needed := blocksFor(e, max(target, e.Bias), blocks)
		// This is the 95% interval whatever the confidence, which must not change the digest.
		nearZero := math.Abs(e.Value) <= float64(1.96*e.Sampling)+e.Bias
		if nearZero {
			needed = min(needed, waiverBlocks)
		}
		forecast = max(forecast, needed)
		switch {
		case e.StdError() <= target:
		case e.Sampling <= e.Bias:
			notes = append(notes, fmt.Sprintf("the relative target is waived for %s: its error has reached the arithmetic's limit", label(e)))
		case nearZero && blocks >= waiverBlocks:
			notes = append(notes, fmt.Sprintf("the relative target is waived for %s: its interval still contains 0", label(e)))
		default:
			met = false
		}
	}
	return met, forecast, notes
}

func label(e estimate.Estimate) string {
	if len(e.At) == 0 {
		return e.Name
	}
	return e.Name + " at " + estimate.Describe(e.At)
}
