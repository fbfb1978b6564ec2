package boolean

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/estimators/noise"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

const (
	stability   = "stability"
	sensitivity = "noise_sensitivity"
)

var stabilityMethod = estimator{name: "noise_stability", design: designStability, traits: func() method.Traits {
	job := &pb.JobSpec{Estimator: &pb.JobSpec_NoiseStability{NoiseStability: &pb.NoiseStability{T: []float64{0.1, 1}}}}
	return method.Traits{Version: 1, Estimates: []string{stability, sensitivity, measure}, Targets: []string{stability}, Proofs: onEachForm(job)}
}}

// noisyPairs compares the function at fresh points and at their noisy copies.
//
// A row of noise takes ten times the random bits of a fair row, and in a function of many variables little of the variance
// comes from the noise alone. So a unit draws one ring of noise for each ρ, and each round reads it from another place.
type noisyPairs struct {
	f     *cube.Function
	flips []float64 // the chance at each ρ that a variable is flipped
	// ring is the rows in a ring, and together the number of rings that share their first points.
	ring, rounds, together int
}

func designStability(spec *pb.JobSpec, f *cube.Function) (*design, error) {
	s := spec.GetNoiseStability()
	if err := cmp.Or(readsOnly(s, "rho", "t"), noise.Check(s)); err != nil {
		return nil, err
	}
	p := noisyPairs{f: f}
	for _, rho := range s.Rho {
		p.flips = append(p.flips, (1-rho)/2)
	}
	for _, t := range s.T {
		p.flips = append(p.flips, decayed(t)/2)
	}
	const leastRing, mostUses, mostTogether, noiseSeconds = 64, 24, 8, 20e-9
	n, uses := len(f.Variables), min(mostUses, (len(f.Variables)+1)/2)
	if f.Parity { // the noise alone decides
		uses = 1
	}
	laps := (leastRing + n - 1) / n
	p.ring, p.rounds, p.together = laps*n+1, laps*uses, min(len(p.flips), mostTogether, cube.MaxVariables/n)

	evaluation := batchSeconds + rowSeconds*float64(n) + f.Cost.ValueSeconds
	groups := (len(p.flips) + p.together - 1) / p.together
	return &design{
		layout:     tally.Layout{Values: 1 + len(p.flips)},
		samples:    p.rounds * cube.Batch,
		seconds:    float64(p.rounds*(groups+len(p.flips)))*evaluation + float64(len(p.flips)*p.ring)*noiseSeconds,
		rows:       2*n + p.together*p.ring,
		summary:    fmt.Sprintf("a unit compares %d pairs at each correlation, and uses each bit of noise in %d of them", p.rounds*cube.Batch, uses),
		newSampler: p.newSampler, newReporter: func() reporter { return p.newReporter(s) },
	}, nil
}

// decayed is 1 − exp(−t), by doubling a tiny time, so that it is rounded alike on every processor.
func decayed(t float64) float64 {
	const doublings, forever = 64, 64
	lost := math.Ldexp(min(t, forever), -doublings)
	for range doublings {
		lost = float64(lost * (2 - lost))
	}
	return lost
}

func (p noisyPairs) newSampler() sampler {
	n := len(p.f.Variables)
	evaluator, coins, counts := p.f.NewEvaluator(), new(rng.Coins), make([]float64, 1+len(p.flips))
	x, y, rings := make([]cube.Row, n), make([]cube.Row, n), slices.Collect(slices.Chunk(make([]cube.Row, p.together*p.ring), p.ring))
	atX, atY := new(cube.Row), new(cube.Row)

	compare := func(stream *rng.Stream, flips, disagreements []float64) (trues int) {
		for i, flip := range flips {
			if flip < 1 {
				stream.BiasedRows(rings[i], uint64(math.Ldexp(flip, 64)), coins)
				continue
			}
			for j := range rings[i] {
				rings[i][j] = kernel.FullRow
			}
		}
		for round := range p.rounds {
			stream.Rows(x)
			evaluator.Values(atX, x)
			trues += atX.Count()
			start := round * n % p.ring
			turn := min(n, p.ring-start)
			for i, ring := range rings[:len(flips)] {
				kernel.XorRows(y[:turn], x, ring[start:])
				kernel.XorRows(y[turn:], x[turn:], ring)
				evaluator.Values(atY, y)
				disagreements[i] += float64(cube.Differ(atX, atY))
			}
		}
		return trues
	}
	return func(w work) {
		for range w.units {
			clear(counts)
			for i := 0; i < len(p.flips); i += p.together {
				counts[0] = float64(compare(w.stream, p.flips[i:min(i+p.together, len(p.flips))], counts[1+i:]))
			}
			w.AddUnit(counts)
		}
	}
}

func (p noisyPairs) newReporter(s *pb.NoiseStability) reporter {
	field, given := noise.Correlations(s)
	exact := make([]*float64, len(p.flips))
	for i, flip := range p.flips {
		if p.f.Exact != nil {
			exact[i] = new((1 - p.f.Exact.Stability(1-2*flip)) / 2)
		}
	}
	pairs := float64(p.rounds * cube.Batch)
	return func(totals tally.Totals) method.Findings {
		mean := func(value int, alike bool) estimate.Estimate {
			if alike {
				return estimate.Certain(totals.Mean(value) / pairs)
			}
			shares := estimate.Shares{Units: totals.Units(), Mean: totals.Mean(value) / pairs, Variance: totals.Variance(value) / pairs / pairs, Step: 1 / pairs}
			byUnits := estimate.Proportion(shares)
			// The points of a batch share no bits. That bounds a rare event better, even at the most variance that a share can have.
			shares.Units, shares.Variance, shares.Step = shares.Units*cube.Batch, shares.Mean*(1-shares.Mean), 1
			if byPoints := estimate.Proportion(shares); byPoints.Sampling < byUnits.Sampling {
				return byPoints
			}
			return byUnits
		}
		var stabilities, sensitivities []estimate.Estimate
		for i, flip := range p.flips {
			e, at := mean(1+i, p.f.Constant || flip == 0), estimate.Number(field, given[i])
			e.Exact = exact[i]
			stable := e.Affine(-2, 1).Named(stability, at)
			if p.f.IsMajority() {
				stable.Beside = []*pb.Coordinate{estimate.Number("sheppard", 2/math.Pi*math.Asin(1-2*flip))}
			}
			stabilities, sensitivities = append(stabilities, stable), append(sensitivities, e.Named(sensitivity, at))
		}
		return method.Findings{Estimates: append(append(stabilities, sensitivities...), asMeasure(mean(0, p.f.Constant), p.f))}
	}
}
