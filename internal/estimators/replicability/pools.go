package replicability

import (
	"math"

	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// pooled samples listed points. It draws an example only when a candidate that can still err is in question.
type pooled struct {
	examples   uint64
	voteErrors *rng.Binomial // nil without a vote
	pools      []pool
	// all has a bit for each candidate, and fallible for each that errs somewhere.
	all, fallible []uint64
}

type pool struct {
	*pb.PointPool
	points rng.Alias
	// The sample has some examples from this pool, of which count are telling, of which those in drawn are known.
	examples uint64
	law      rng.Binomial
	count    int
	drawn    []uint32
}

func newPooled(detail *pb.ReplicabilityPlan) func() sample {
	words := wordsFor(len(detail.Candidates))
	shared := pooled{examples: detail.Examples, all: make([]uint64, words), fallible: make([]uint64, words)}
	for i := range detail.Candidates {
		shared.all[i/64] |= 1 << (i % 64)
	}
	if voteIsOpen(detail) {
		shared.voteErrors = new(rng.NewBinomial(detail.Examples, detail.Losses[detail.Vote.Output]))
	}
	for _, p := range detail.Pools {
		shared.pools = append(shared.pools, pool{PointPool: p, points: rng.NewAlias(p.Weights), law: rng.NewBinomial(0, 0)})
		for i, errors := range p.Errors {
			shared.fallible[i/len(p.Weights)] |= errors
		}
	}
	return func() sample {
		own := shared
		own.pools = append([]pool(nil), shared.pools...)
		return &own
	}
}

const undrawn = math.MinInt

func (s *pooled) renew(stream *rng.Stream) (voteErrors uint64) {
	if s.voteErrors != nil {
		voteErrors = s.voteErrors.Draw(stream)
	}
	examples := [2]uint64{s.examples - voteErrors, voteErrors}
	for i := range s.pools {
		p := &s.pools[i]
		p.examples, p.count, p.drawn = examples[i], undrawn, p.drawn[:0]
	}
	return voteErrors
}

func (s *pooled) consistent(stream *rng.Stream, word int) uint64 {
	open := s.fallible[word]
	for i := len(s.pools) - 1; i >= 0 && open != 0; i-- {
		open = s.pools[i].strike(stream, word, open)
	}
	return s.all[word]&^s.fallible[word] | open
}

// strike clears the candidates that err on the pool's examples.
func (p *pool) strike(stream *rng.Stream, word int, open uint64) uint64 {
	if p.count == undrawn {
		if p.law.Trials() != p.examples {
			p.law = rng.NewBinomial(p.examples, p.Telling)
		}
		p.count = int(p.law.Draw(stream))
	}
	errors, drawn := p.Errors[word*len(p.points):], p.drawn
	for _, point := range drawn {
		if open &^= errors[point]; open == 0 {
			return 0
		}
	}
	for len(drawn) < p.count && open != 0 {
		point := p.points.Draw(stream)
		drawn, open = append(drawn, point), open&^errors[point]
	}
	p.drawn = drawn
	return open
}
