package replicability

import (
	"math/bits"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// sample is what a learner sees of its examples.
type sample interface {
	// renew starts an independent sample, and returns how many of its examples the majority vote errs on.
	renew(*rng.Stream) (voteErrors uint64)
	// consistent has a bit for each of the word-th 64 candidates that fits. It is asked once for each word, in order.
	consistent(stream *rng.Stream, word int) uint64
}

// layout counts each output twice over: in the first halves of blocks, and in the second.
func layout(detail *pb.ReplicabilityPlan) tally.Layout {
	return tally.Layout{Counts: 2 * len(detail.Losses)}
}

// Prepare implements method.Method.
func (Method) Prepare(plan *pb.Plan) (func() method.Runner, error) {
	detail := &pb.ReplicabilityPlan{}
	if err := proto.Unmarshal(plan.Detail, detail); err != nil {
		return nil, err
	}
	prepare := newPooled
	if len(detail.Survivals) > 0 {
		if prepare = newIndependent; detail.Vote != nil {
			prepare = newColumns
		}
	}
	newSample, seed := prepare(detail), plan.Seed
	return func() method.Runner {
		l := learner{detail, newSample(), make([]uint64, wordsFor(len(detail.Candidates)))}
		return func(index uint64) (*pb.Tally, error) {
			stream, block := rng.New(seed, index), layout(detail).NewBlock(index)
			for half := range 2 {
				for range detail.TrialsPerBlock / 2 {
					block.Count(2*int(l.learn(stream))+half, 1)
				}
			}
			return block.Tally()
		}
	}, nil
}

type learner struct {
	plan   *pb.ReplicabilityPlan
	sample sample
	fit    []uint64
}

// learn runs one trial and returns its output. The target fits every sample, so there is always one.
func (l *learner) learn(stream *rng.Stream) uint32 {
	voteErrors := l.sample.renew(stream)
	if vote := l.plan.Vote; vote != nil && voteErrors <= vote.AllowedErrors {
		return vote.Output
	}
	count := 0
	for word := range l.fit {
		fit := l.sample.consistent(stream, word)
		if fit != 0 && l.plan.Learner == pb.Replicability_LEARNER_FIRST_CONSISTENT {
			return l.plan.Candidates[64*word+bits.TrailingZeros64(fit)]
		}
		l.fit[word], count = fit, count+bits.OnesCount64(fit)
	}
	rank, _ := bits.Mul64(stream.Uint64(), uint64(count))
	return l.plan.Candidates[nthBit(l.fit, int(rank))]
}

func nthBit(words []uint64, n int) int {
	i := 0
	for ; n >= bits.OnesCount64(words[i]); i++ {
		n -= bits.OnesCount64(words[i])
	}
	word := words[i]
	for range n {
		word &= word - 1
	}
	return 64*i + bits.TrailingZeros64(word)
}
