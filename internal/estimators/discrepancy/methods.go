// Package discrepancy finds the halfspace or ball in which red points most outweigh blue ones, and decides k-Sum and
// affine degeneracy by reducing them to that search.
package discrepancy

import (
	"fmt"
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Methods lists the family.
var Methods = method.Family{"max_halfspace": maxHalfspace{}, "k_sum": kSum{}, "affine_degeneracy": affineDegeneracy{}}

// The names of the estimates.
const (
	scoreName         = "score"
	misclassification = "misclassification_rate"
	pValue            = "p_value"
	foundName         = "found"
)

// traits has no targets, since every stage has a fixed number of blocks.
func traits(estimates []string, proofs ...*pb.JobSpec) method.Traits {
	return method.Traits{Version: 1, Estimates: estimates, DefaultStop: &pb.Stop{}, Proofs: proofs}
}

const (
	defaultCoreHours = 1
	// maxCoreHours also keeps the number of sweeps within 64 bits.
	maxCoreHours = 1e6
)

func normalizeCoreHours(hours **float64) error {
	if *hours == nil {
		*hours = new(float64(defaultCoreHours))
	}
	if !(**hours > 0 && **hours <= maxCoreHours) {
		return refusal.Field("core_hours", "must be above 0 and at most %g, not %v", maxCoreHours, **hours)
	}
	return nil
}

// checkReach refuses a job that would take too long, and says what else to try.
func checkReach(field, what string, seconds, coreHours float64, advice string) error {
	if seconds <= coreHours*3600 {
		return nil
	}
	hours := seconds / 3600
	length := fmt.Sprintf("%.3g hours", hours)
	if years := hours / (24 * 365.25); years >= 1 {
		length = fmt.Sprintf("%.3g years", years)
	}
	return refusal.Field(field, "%s would take about %s of one core, and core_hours is %v; %s", what, length, coreHours, advice)
}

// finishPlan cuts a stage's units into blocks.
func finishPlan(detail *pb.SearchPlan, p *problem, unitSeconds float64, summary ...string) (*pb.Plan, error) {
	// The longer a block, the more its sweeps gain from one another's finds.
	detail.UnitsPerBlock = min(method.UnitsPerBlock(unitSeconds/4), detail.Units)
	blocks := (detail.Units-1)/detail.UnitsPerBlock + 1
	if detail.UnitsPerBlock = (detail.Units-1)/blocks + 1; detail.Observed != nil {
		// An equal share for each block makes the count of samples that of the permutations.
		for detail.Units%detail.UnitsPerBlock != 0 {
			detail.UnitsPerBlock--
		}
	}
	encoded, err := proto.Marshal(detail)
	sites, rank := uint64(p.space.Sites()), uint64(p.space.Rank())
	return &pb.Plan{
		SamplesPerBlock: detail.UnitsPerBlock,
		BlockSeconds:    unitSeconds * float64(detail.UnitsPerBlock),
		FixedBlocks:     (detail.Units-1)/detail.UnitsPerBlock + 1,
		SharedBytes:     2*uint64(len(encoded)) + uint64(p.cloud.Len())*(24+8*uint64(p.cloud.Dim)) + sites*(64+8*rank),
		ThreadBytes:     sites*(80+4*rank*rank) + min(sites, 1<<16)*64*(1+rank),
		Summary:         summary,
		Detail:          encoded,
	}, err
}

// sweepSeconds is the time of a sweep that sorts nothing.
func sweepSeconds(sites, depth int) float64 {
	n := float64(sites)
	perSite := 1e-9
	if sites > 1<<17 { // they no longer fit in the cache
		perSite = 3e-9
	}
	return 1e-7*float64(1+depth*depth) + 2e-8*math.Sqrt(n) + perSite*n
}
