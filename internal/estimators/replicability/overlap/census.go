// Package overlap samples the two statements of the local Borsuk–Ulam theorem: some chain of subsets has many colours,
// and some point of the sphere lies in many sets. Both count something at random places and keep the highest count.
package overlap

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// share names the estimates of how often each count comes up.
const share = "share"

// The maxima of the tally, whose keyed counts hold the histogram.
const (
	highest = iota
	uncovered
)

var layout = tally.Layout{Maxima: 2}

// traits has a precision target apply to the shares, since no amount of sampling is sure to settle a maximum.
func traits(maximum, mean string, proofs ...*pb.JobSpec) method.Traits {
	return method.Traits{
		Version:     1,
		Subjects:    []string{"dim"},
		Estimates:   []string{maximum, mean, share},
		Targets:     []string{share},
		DefaultStop: &pb.Stop{Samples: new(uint64(1e6))},
		Proofs:      proofs,
	}
}

func checkDim(spec *pb.JobSpec, least, most uint64) error {
	switch {
	case spec.Dim == nil:
		return refusal.Field("dim", "missing, and no array gives it")
	case *spec.Dim < least || *spec.Dim > most:
		return refusal.Field("dim", "%d is outside %d to %d", *spec.Dim, least, most)
	}
	return nil
}

// newPlan makes blocks of whole batches, each of which takes the given time.
func newPlan(detail *pb.OverlapPlan, batch uint64, seconds float64, summary string) (*pb.Plan, error) {
	batches := method.UnitsPerBlock(seconds)
	detail.UnitsPerBlock = batch * batches
	encoded, err := proto.Marshal(detail)
	return &pb.Plan{
		SamplesPerBlock: detail.UnitsPerBlock,
		BlockSeconds:    seconds * float64(batches),
		TrustedBlocks:   method.TrustedBlocks(detail.UnitsPerBlock),
		SharedBytes:     3 * uint64(len(encoded)),
		Summary:         []string{summary},
		Detail:          encoded,
	}, err
}

// census gathers a block's counts.
type census struct {
	block     *tally.Block
	histogram []uint64
	highest   int
}

// add counts a unit. It tells whether the unit is a witness, in which case the caller passes it to offer.
func (c *census) add(count int) bool {
	c.histogram[count]++
	return count > c.highest || count == 0 && c.histogram[0] == 1
}

func (c *census) offer(count int, witness []float32) {
	encoded, _ := binary.Append(nil, binary.LittleEndian, witness) // it fails only for types of no fixed size
	c.highest = max(c.highest, count)
	c.block.Offer(highest, float64(count), encoded)
	if count == 0 {
		c.block.Offer(uncovered, 0, encoded)
	}
}

// sampler adds a block's units to a census. It belongs to one thread.
type sampler func(stream *rng.Buffer, units int, into *census)

// runners is Prepare for both methods. The counts go up to most.
func runners(plan *pb.Plan, prepare func(*pb.OverlapPlan) (most int, newSampler func() sampler)) (func() method.Runner, error) {
	detail := &pb.OverlapPlan{}
	if err := proto.Unmarshal(plan.Detail, detail); err != nil {
		return nil, err
	}
	most, newSampler := prepare(detail)
	return func() method.Runner {
		sample := newSampler()
		return func(index uint64) (*pb.Tally, error) {
			c := &census{block: layout.NewBlock(index), histogram: make([]uint64, most+1)}
			sample(rng.NewBuffer(plan.Seed, index), int(detail.UnitsPerBlock), c)
			for count, units := range c.histogram {
				if units > 0 {
					c.block.CountKey(string(binary.BigEndian.AppendUint16(nil, uint16(count))), units)
				}
			}
			return c.block.Tally()
		}
	}, nil
}

// reading says what a census's counts mean.
type reading struct {
	// counted is what is counted, and maximum and mean name the estimates.
	counted, maximum, mean string
	// atLeast is the theorem's bound on the maximum, and atMost a bound from the subject itself.
	atLeast, atMost     int
	exactMax, exactMean *float64
	bias                float64
	describe            func(witness []float32) []*pb.Fact
}

func (r reading) report(t *pb.Tally) (f method.Findings, err error) {
	if _, err := layout.Read(t); err != nil {
		return f, err
	}
	var v estimate.Values
	counts := make([]float64, len(t.KeyedCounts))
	for i, entry := range t.KeyedCounts {
		if len(entry.Key) != 2 {
			return f, tally.ErrShape
		}
		counts[i] = float64(binary.BigEndian.Uint16(entry.Key))
		v.Units, v.Mean = v.Units+entry.Count, v.Mean+float64(counts[i]*float64(entry.Count))
	}
	v.Mean /= float64(max(1, v.Units))
	var shares []estimate.Estimate
	for i, entry := range t.KeyedCounts {
		v.Variance += float64(entry.Count) * (counts[i] - v.Mean) * (counts[i] - v.Mean) / float64(max(2, v.Units)-1)
		shares = append(shares, estimate.Frequency(entry.Count, v.Units, r.bias).Named(share, estimate.Number(r.counted, counts[i])))
	}
	best := t.Maxima[highest]
	// An unseen count is all but surely near those seen, however high the bound is.
	v.Step = min(float64(r.atMost), 2*best.Value+1)
	v.Bias = r.bias * v.Step
	mean := estimate.Mean(v).Between(0, float64(r.atMost)).Named(r.mean)
	mean.Exact = r.exactMean

	f.Estimates = append([]estimate.Estimate{r.lowerBound(best.Value), mean}, shares...)
	if best.Found {
		f.Facts = r.describe(decode(best.Witness))
	}
	if int(best.Value) < r.atMost {
		f.Notes = append(f.Notes, fmt.Sprintf("%s is a lower bound: it is the most that sampling met, and its interval reaches up to the most that is possible", r.maximum))
	}
	if gap := t.Maxima[uncovered]; gap.Found {
		f.Facts = append(f.Facts, fact("uncovered_point", unit(decode(gap.Witness))))
		f.Notes = append(f.Notes, "the sets do not cover the sphere, so theorem_at_least does not apply to them")
	}
	return f, nil
}

// lowerBound is a sampled maximum. Its interval is certain, and its error is half of the interval's width.
func (r reading) lowerBound(seen float64) estimate.Estimate {
	most := float64(r.atMost)
	return estimate.Estimate{
		Name: r.maximum, Value: seen, Sampling: (most - seen) / 2, Exact: r.exactMax,
		Beside:   []*pb.Coordinate{estimate.Number("theorem_at_least", float64(r.atLeast))},
		Interval: func(*estimate.Level) (float64, float64) { return seen, most },
	}
}

func decode(witness []byte) []float32 {
	values := make([]float32, len(witness)/4)
	_, _ = binary.Decode(witness, binary.LittleEndian, values) // they fit by construction
	return values
}

func fact(name string, numbers []float64) *pb.Fact {
	return &pb.Fact{Name: name, Numbers: numbers, List: true}
}
