package job

import (
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/ladder"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// signRule settles signs so that, with the goal's confidence, none in the whole job is wrong. It shares the risk
// equally between every rung of the ladder, every point and every estimate, so looking often costs nothing more.
type signRule struct {
	// sigmas is how many standard errors hold that share of the risk.
	sigmas float64
}

// smallestGap ends the search for a sign where no bound on the bias does.
const smallestGap = 1e-6

func newSignRule(confidence float64, estimates int) signRule {
	// A normal tail beyond z is below exp(−z²/2), with room to spare for a mean that is not quite normal.
	// The exponent bounds the logarithm in exact arithmetic.
	_, exponent := math.Frexp(2 * float64(ladder.Rungs()*max(1, estimates)) / (1 - confidence))
	return signRule{math.Sqrt(2 * math.Ln2 * float64(exponent))}
}

func (r signRule) reach(e estimate.Estimate) float64 { return float64(r.sigmas*e.Sampling) + e.Bias }

func (r signRule) settled(e estimate.Estimate) bool { return math.Abs(e.Value) > r.reach(e) }

// tied means that the gap is too small for more samples to show.
func (r signRule) tied(e estimate.Estimate) bool {
	return !r.settled(e) && r.sigmas*e.Sampling <= max(e.Bias, smallestGap)
}

func (r signRule) judge(targets []estimate.Estimate, blocks float64) (stoppedBy string, forecast float64) {
	stoppedBy = "sign_resolved"
	for _, e := range targets {
		forecast = max(forecast, blocksFor(e, max(math.Abs(e.Value)-e.Bias, e.Bias, smallestGap)/r.sigmas, blocks))
		if r.tied(e) && stoppedBy != "" {
			stoppedBy = "tie"
		} else if !r.settled(e) {
			stoppedBy = ""
		}
	}
	return stoppedBy, forecast
}

// show widens an interval to one that holds whenever the rule stops, and says which sign it gives.
func (r signRule) show(e estimate.Estimate, shown *pb.Estimate, trusted bool) {
	sign := "unresolved"
	if trusted && r.settled(e) {
		if sign = "positive"; e.Value < 0 {
			sign = "negative"
		}
	}
	shown.Low, shown.High = min(shown.Low, e.Value-r.reach(e)), max(shown.High, e.Value+r.reach(e))
	shown.Beside = append(slices.Clip(shown.Beside), estimate.Label("sign", sign))
}
