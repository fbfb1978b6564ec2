package replicability

import (
	"math/bits"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// independent samples projections when there is no vote. Each fits the sample independently of the others.
type independent struct {
	thresholds []uint64
	fit        candidateSet
}

func newIndependent(detail *pb.ReplicabilityPlan) func() sample {
	var thresholds []uint64
	for _, p := range detail.Survivals {
		thresholds = append(thresholds, rng.Threshold(p))
	}
	return func() sample { return &independent{thresholds, newCandidateSet(detail)} }
}

func (*independent) renew(*rng.Buffer) (voteErrors uint64) { return 0 }

func (s *independent) choose(stream *rng.Buffer, first bool) int {
	clear(s.fit)
	for i, threshold := range s.thresholds {
		_, errs := bits.Sub64(threshold, stream.Uint64(), 0)
		if s.fit[uint(i)/64] |= (1 - errs) << (uint(i) % 64); first && errs == 0 {
			return i
		}
	}
	return s.fit.pick(stream, first)
}

// sliced samples projections and their vote for a row of trials at once, with a bit for each trial.
// Blocks hold whole rows, so none is left over for the next.
type sliced struct {
	detail *pb.ReplicabilityPlan
	trial  uint8
	coins  rng.Coins
	// errors has a row for each example, and erred one for each projection.
	errors, erred []kernel.Row
	// wrong counts in binary, for each example, the projections that err. It starts so that the top digit marks a majority.
	wrong  []kernel.Row
	digits int
	fit    candidateSet
}

// isSliced tells whether drawing every coordinate of every example is faster than counting them in groups.
func isSliced(detail *pb.ReplicabilityPlan) bool {
	return detail.Vote != nil && len(detail.Survivals) > 0 && detail.Examples <= 4096
}

func newSliced(detail *pb.ReplicabilityPlan) func() sample {
	n, digits := int(detail.Examples), 1+bits.Len32(detail.Distinct/2)
	return func() sample {
		return &sliced{
			detail: detail, trial: kernel.RowBits - 1, digits: digits, fit: newCandidateSet(detail),
			errors: make([]kernel.Row, n), erred: make([]kernel.Row, detail.Distinct), wrong: make([]kernel.Row, n*digits),
		}
	}
}

func (s *sliced) renew(stream *rng.Buffer) (voteErrors uint64) {
	if s.trial++; s.trial == 0 {
		s.drawRow(stream)
	}
	for top := s.digits - 1; top < len(s.wrong); top += s.digits {
		voteErrors += s.wrong[top][s.trial/64] >> (s.trial % 64) & 1
	}
	return voteErrors
}

func (s *sliced) drawRow(stream *rng.Buffer) {
	m := len(s.erred)
	start := 1<<(s.digits-1) - (m/2 + 1)
	for i := range s.wrong {
		if s.wrong[i] = (kernel.Row{}); start>>(i%s.digits)&1 == 1 {
			s.wrong[i] = kernel.FullRow
		}
	}
	for h := range s.erred {
		s.erred[h] = s.addColumn(stream, s.detail.Losses[h])
	}
	if m%2 == 0 {
		s.addColumn(stream, 0.5) // a tie errs if the target is 0
	}
}

// addColumn draws one projection's errors and counts them. It returns the trials that have any.
func (s *sliced) addColumn(stream *rng.Buffer, loss float64) (erred kernel.Row) {
	stream.BiasedRows(s.errors, rng.Threshold(loss), &s.coins)
	for i := range s.errors {
		e, digits := &s.errors[i], s.wrong[i*s.digits:][:s.digits]
		c0, c1, c2, c3 := e[0], e[1], e[2], e[3]
		erred[0], erred[1], erred[2], erred[3] = erred[0]|c0, erred[1]|c1, erred[2]|c2, erred[3]|c3
		for place := range digits {
			d := &digits[place]
			d[0], c0 = d[0]^c0, d[0]&c0
			d[1], c1 = d[1]^c1, d[1]&c1
			d[2], c2 = d[2]^c2, d[2]&c2
			d[3], c3 = d[3]^c3, d[3]&c3
		}
	}
	return erred
}

func (s *sliced) choose(stream *rng.Buffer, first bool) int {
	clear(s.fit)
	for i, h := range s.detail.Candidates {
		s.fit[uint(i)/64] |= ^s.erred[h][s.trial/64] >> (s.trial % 64) & 1 << (uint(i) % 64)
	}
	return s.fit.pick(stream, first)
}

// columns samples projections and their vote one coordinate at a time. Of the examples it keeps only how many
// have each number of errors.
type columns struct {
	detail   *pb.ReplicabilityPlan
	byErrors []uint64
	fit      candidateSet
}

func newColumns(detail *pb.ReplicabilityPlan) func() sample {
	return func() sample { return &columns{detail, make([]uint64, detail.Distinct+1), newCandidateSet(detail)} }
}

func (s *columns) renew(stream *rng.Buffer) (voteErrors uint64) {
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

func (s *columns) choose(stream *rng.Buffer, first bool) int { return s.fit.pick(stream, first) }

func successes(stream *rng.Buffer, trials uint64, p float64) uint64 {
	law := rng.NewBinomial(trials, p)
	return law.Draw(stream)
}
