package replicability

import (
	"math/bits"
	"slices"

	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// fewDraws is as many examples as are cheaper to draw outright than to think about.
const fewDraws = 24

// pooled samples listed points. It draws an example only while a candidate that can still err is in question.
type pooled struct {
	examples uint64
	voteLaw  *rng.Binomial // nil unless the vote is open
	pools    []pool
	// all are the candidates, and fallible those that err somewhere.
	all, fallible, fit candidateSet
	// ranged tells that the pools have spans.
	ranged     bool
	candidates int
}

type pool struct {
	*pb.PointPool
	points rng.Alias
	spans  []span
	// The sample has some examples from this pool, of which count are telling, of which those in drawn are known.
	examples uint64
	law      rng.Binomial
	count    int
	drawn    []uint32
}

// span is a range of candidates, with both its ends.
type span struct{ first, last int32 }

func newPooled(detail *pb.ReplicabilityPlan) func() sample {
	shared := pooled{examples: detail.Examples, all: newCandidateSet(detail), fallible: newCandidateSet(detail), candidates: len(detail.Candidates)}
	for i := range detail.Candidates {
		shared.all.add(i)
	}
	if voteIsOpen(detail) {
		shared.voteLaw = new(rng.NewBinomial(detail.Examples, detail.Losses[detail.Vote.Output]))
	}
	shared.ranged = true
	for _, p := range detail.Pools {
		spans, ranged := spansOf(p, shared.all)
		shared.ranged = shared.ranged && ranged
		shared.pools = append(shared.pools, pool{PointPool: p, points: rng.NewAlias(p.Weights), spans: spans, examples: detail.Examples, law: rng.NewBinomial(0, 0)})
		for i, errors := range p.Errors {
			shared.fallible[i/len(p.Weights)] |= errors
		}
	}
	return func() sample {
		own := shared
		own.pools, own.fit = slices.Clone(shared.pools), newCandidateSet(detail)
		return &own
	}
}

// spansOf gives the candidates that fit each point, if they are always a range, as thresholds are.
func spansOf(p *pb.PointPool, all candidateSet) (spans []span, ranged bool) {
	for point := range p.Weights {
		first, last, count := 64*len(all), 0, 0
		for word := range all {
			if fit := all[word] &^ p.Errors[word*len(p.Weights)+point]; fit != 0 {
				first, last, count = min(first, 64*word+bits.TrailingZeros64(fit)), 64*word+bits.Len64(fit)-1, count+bits.OnesCount64(fit)
			}
		}
		if count != last-first+1 {
			return nil, false
		}
		spans = append(spans, span{int32(first), int32(last)})
	}
	return spans, true
}

func (s *pooled) voteErrors(stream *rng.Buffer) (count uint64) {
	if s.voteLaw != nil {
		count = s.voteLaw.Draw(stream)
	}
	if len(s.pools) == 2 {
		s.pools[0].examples, s.pools[1].examples = s.examples-count, count
	}
	return count
}

func (s *pooled) choose(stream *rng.Buffer, first bool) int {
	for i := range s.pools {
		p := &s.pools[i]
		if p.count, p.drawn = int(p.examples), p.drawn[:0]; p.Telling < 1 {
			p.countTelling(stream)
		}
	}
	if s.ranged {
		fit := span{0, int32(s.candidates - 1)}
		for i := range s.pools {
			fit = s.pools[i].narrow(stream, fit)
		}
		if first {
			return int(fit.first)
		}
		return int(fit.first) + below(stream, int(fit.last-fit.first+1))
	}
	for word, open := range s.fallible {
		for i := len(s.pools) - 1; i >= 0 && open != 0; i-- {
			open = s.pools[i].strike(stream, word, open)
		}
		if s.fit[word] = s.all[word]&^s.fallible[word] | open; first && s.fit[word] != 0 {
			return 64*word + bits.TrailingZeros64(s.fit[word])
		}
	}
	return s.fit.pick(stream, first)
}

func (p *pool) countTelling(stream *rng.Buffer) {
	if p.law.Trials() != p.examples {
		p.law = rng.NewBinomial(p.examples, p.Telling)
	}
	p.count = int(p.law.Draw(stream))
}

// narrow cuts a range down to the candidates that fit the pool's examples.
func (p *pool) narrow(stream *rng.Buffer, fit span) span {
	points, spans, first, last := p.points, p.spans, fit.first, fit.last
	for left := p.count; left > 0 && first < last; left -= fewDraws {
		for _, random := range stream.Take(min(left, fewDraws)) {
			s := spans[points.At(random)]
			first, last = max(first, s.first), min(last, s.last)
		}
	}
	return span{first, last}
}

// strike clears the candidates of one word that err on the pool's examples.
func (p *pool) strike(stream *rng.Buffer, word int, open uint64) uint64 {
	errors := p.Errors[word*len(p.points):]
	for _, point := range p.drawn {
		if open &^= errors[point]; open == 0 {
			return 0
		}
	}
	for left := p.count - len(p.drawn); left > 0 && open != 0; left -= fewDraws {
		randoms, known := stream.Take(min(left, fewDraws)), len(p.drawn)
		p.drawn = slices.Grow(p.drawn, fewDraws)[:known+len(randoms)]
		open &^= drawErrors(p.drawn[known:], randoms, p.points, errors)
	}
	return open
}

// drawErrors stands alone so that its loop keeps everything in registers.
//
//go:noinline
func drawErrors(drawn []uint32, randoms []uint64, points rng.Alias, errors []uint64) (erring uint64) {
	for i, random := range randoms[:len(drawn)] {
		point := points.At(random)
		drawn[i], erring = point, erring|errors[point]
	}
	return erring
}
