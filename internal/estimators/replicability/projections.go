package replicability

import (
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Up to this many projections, listing the points is the faster way to follow the vote and the candidates together.
const fewProjections = 16

// planProjections is for coordinates that differ from the target's independently. The target's is a fair bit.
func planProjections(detail *pb.ReplicabilityPlan, r *pb.Replicability) {
	m, target := int(r.GetProjections()), int(r.GetTarget()-1)
	o := outputs{losses: slices.Repeat([]float64{0.5}, m), vote: m}
	for h := range m {
		if o.distinct = append(o.distinct, h); len(r.Disagreement) > 0 {
			o.losses[h] = r.Disagreement[h%len(r.Disagreement)]
		}
	}
	o.losses[target] = 0
	if m == 1 {
		o.vote = 0
	}
	if detail.Learner == pb.Replicability_LEARNER_MAJORITY_FIRST {
		o.voteLoss = voteLoss(o.losses)
	}
	planOutputs(detail, o, r.GetTolerance())

	switch {
	case !anyCanErr(detail) || detail.Vote.GetAlways():
	case voteIsOpen(detail) && m <= fewProjections:
		points, _ := newListing(classOf(r), pointWeights(o.losses, target), target)
		planPools(detail, points)
	default:
		for _, h := range detail.Candidates {
			detail.Survivals = append(detail.Survivals, math.Exp(logSurvival(o.losses[h], detail.Examples)))
		}
	}
	if detail.Learner == pb.Replicability_LEARNER_FIRST_CONSISTENT {
		noneYet := 1.0
		for h, loss := range o.losses {
			fits := logSurvival(loss, detail.Examples)
			detail.Exact[uint32(h)], noneYet = noneYet*math.Exp(fits), noneYet*math.Abs(math.Expm1(fits))
		}
	}
}

// voteErrs is the probability that the vote of m projections errs where some of them do. A tie errs if the target is 0.
func voteErrs(wrong, m int) float64 { return min(1, max(0, float64(2*wrong-m+1)/2)) }

func voteLoss(losses []float64) (loss float64) {
	wrong := make([]float64, len(losses)+1)
	wrong[0] = 1
	for i, p := range losses {
		for j := i; j >= 0; j-- {
			if wrong[j] < 1e-200 { // subnormal numbers are slow
				wrong[j] = 0
			}
			wrong[j+1] += wrong[j] * p
			wrong[j] *= 1 - p
		}
	}
	for j, mass := range wrong {
		loss += mass * voteErrs(j, len(losses))
	}
	return min(1, loss)
}

func pointWeights(losses []float64, target int) []float64 {
	weights := slices.Repeat([]float64{0.5}, 1<<len(losses))
	for x := range weights {
		for h, p := range losses {
			if (x>>h^x>>target)&1 == 0 {
				p = 1 - p
			}
			weights[x] *= p
		}
	}
	return weights
}

// independent samples projections when there is no vote. Each fits the sample independently of the others.
type independent struct{ thresholds []uint64 }

func newIndependent(detail *pb.ReplicabilityPlan) func() sample {
	var s independent
	for _, p := range detail.Survivals {
		s.thresholds = append(s.thresholds, rng.Threshold(p))
	}
	return func() sample { return s }
}

func (independent) renew(*rng.Stream) (voteErrors uint64) { return 0 }

func (s independent) consistent(stream *rng.Stream, word int) (fit uint64) {
	thresholds := s.thresholds[64*word:]
	for i, threshold := range thresholds[:min(64, len(thresholds))] {
		var bit uint64
		if stream.Uint64() <= threshold {
			bit = 1
		}
		fit |= bit << i
	}
	return fit
}

// columns samples projections one coordinate at a time. Of the examples it keeps only how many have each number of errors.
type columns struct {
	detail   *pb.ReplicabilityPlan
	byErrors []uint64
	fit      []uint64
}

func newColumns(detail *pb.ReplicabilityPlan) func() sample {
	return func() sample {
		return &columns{detail, make([]uint64, detail.Distinct+1), make([]uint64, wordsFor(len(detail.Candidates)))}
	}
}

func (s *columns) renew(stream *rng.Stream) (voteErrors uint64) {
	clear(s.byErrors)
	clear(s.fit)
	s.byErrors[0] = s.detail.Examples
	m, candidate, fewest, most := int(s.detail.Distinct), 0, 0, 0
	for h, loss := range s.detail.Losses[:m] {
		var errors uint64
		for j := most; j >= fewest; j-- {
			moved := successes(stream, s.byErrors[j], loss)
			s.byErrors[j], s.byErrors[j+1], errors = s.byErrors[j]-moved, s.byErrors[j+1]+moved, errors+moved
		}
		if s.byErrors[most+1] > 0 {
			most++
		}
		if s.byErrors[fewest] == 0 {
			fewest++
		}
		if candidate < len(s.detail.Candidates) && int(s.detail.Candidates[candidate]) == h {
			s.fit[candidate/64] |= (1 - min(errors, 1)) << (candidate % 64)
			candidate++
		}
	}
	for j := max(fewest, m/2); j <= most; j++ {
		voteErrors += successes(stream, s.byErrors[j], voteErrs(j, m))
	}
	return voteErrors
}

func (s *columns) consistent(_ *rng.Stream, word int) uint64 { return s.fit[word] }

func successes(stream *rng.Stream, trials uint64, p float64) (count uint64) {
	if trials > 12 {
		law := rng.NewBinomial(trials, p)
		return law.Draw(stream)
	}
	threshold := rng.Threshold(p)
	for range trials {
		if stream.Uint64() < threshold {
			count++
		}
	}
	return count
}
