// Package stability estimates the noise stability of a set in Gaussian space.
//
// For independent Gaussian x and z, every point of the curve x·cos θ + z·sin θ is Gaussian, and two points
// arccos ρ apart are ρ-correlated. Each unit counts the pairs on different sides among many such pairs, which
// share their random numbers: planes.go for sets with facets, chunks.go for balls.
package stability

import (
	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/estimators/noise"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// The names of the estimates.
const (
	stability   = "stability"
	sensitivity = "noise_sensitivity"
	measure     = "measure"
)

// Methods lists the family.
var Methods = method.Family{"noise_stability": Method{}}

// Method is noise_stability.
type Method struct{}

// Traits implements method.Method.
func (Method) Traits() method.Traits {
	proof := func(set *pb.Set) *pb.JobSpec {
		estimator := &pb.JobSpec_NoiseStability{NoiseStability: &pb.NoiseStability{Rho: []float64{0.3, 0.9}}}
		return &pb.JobSpec{Dim: new(uint64(20)), Set: set, Estimator: estimator}
	}
	return method.Traits{
		Version:     1,
		Subjects:    []string{"dim", "set"},
		Estimates:   []string{stability, sensitivity, measure},
		Targets:     []string{stability},
		DefaultStop: &pb.Stop{StdError: new(1e-3)},
		Proofs: []*pb.JobSpec{
			proof(&pb.Set{Kind: &pb.Set_RandomSlabs{RandomSlabs: &pb.RandomSlabs{Count: new(uint64(50)), HalfWidth: new(2.5)}}}),
			proof(&pb.Set{Kind: &pb.Set_LpBall{LpBall: &pb.LpBall{P: new(3.0), Radius: new(3.1)}}}),
			proof(&pb.Set{Kind: &pb.Set_Ball{Ball: &pb.Ball{Measure: new(0.5)}}}),
		},
	}
}

// Normalize implements method.Method.
func (Method) Normalize(spec *pb.JobSpec) error {
	if _, err := sets.Check(spec); err != nil {
		return err
	}
	return refusal.Within("noise_stability", noise.Check(spec.GetNoiseStability()))
}

// layout has the number of first points that are outside, and then the pairs that disagree at each ρ.
// These are integers, so a block adds them and their squares exactly.
func layout(detail *pb.StabilityPlan) tally.Layout {
	return tally.Layout{Values: 1 + len(detail.Correlations)}
}

// unit draws one independent unit and writes the layout's values.
type unit func(stream *rng.Stream, counts []float64)

// Prepare implements method.Method.
func (Method) Prepare(plan *pb.Plan) (func() method.Runner, error) {
	detail := &pb.StabilityPlan{}
	if err := proto.Unmarshal(plan.Detail, detail); err != nil {
		return nil, err
	}
	prepare := preparePlanes
	if detail.GetChunks() != nil {
		prepare = prepareChunks
	}
	newUnit, layout, seed, units := prepare(detail), layout(detail), plan.Seed, detail.UnitsPerBlock
	return func() method.Runner {
		draw, counts := newUnit(), make([]float64, layout.Values)
		return func(index uint64) (*pb.Tally, error) {
			stream, block := rng.New(seed, index), layout.NewBlock(index)
			for range units {
				draw(stream, counts)
				block.AddUnit(counts)
			}
			return block.Tally()
		}
	}, nil
}
