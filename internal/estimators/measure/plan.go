package measure

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/measure/lattice"
	"github.com/mehler-mc/mehler/internal/estimators/measure/polytope"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Plan implements method.Method.
func (m Method) Plan(spec *pb.JobSpec, _ []method.Stage) (*pb.Plan, error) {
	subject, err := sets.Check(spec)
	if err != nil {
		return nil, err
	}
	if m.alwaysCounts || subject.Roster.Names[0] != "" {
		return planComparison(subject)
	}
	detail, err := planSet(subject)
	if err != nil {
		return nil, err
	}
	s := samplerOf(detail)
	plan := &pb.Plan{FixedBlocks: 1, SamplesPerBlock: 1, BlockSeconds: s.seconds, Summary: []string{s.summary}}
	if detail.DrawsPerBlock > 0 {
		plan.FixedBlocks, plan.SamplesPerBlock, plan.BlockSeconds = 0, detail.DrawsPerBlock*s.samples, float64(detail.DrawsPerBlock)*s.seconds
		plan.TrustedBlocks = method.TrustedBlocks(detail.DrawsPerBlock * s.weights)
		plan.SharedBytes, plan.ThreadBytes = s.sharedBytes+uint64(s.dims*lattice.BytesPerDim), s.threadBytes
		plan.SmallestErrors = []*pb.SmallestError{{Estimate: measure, StdError: detail.Bias}}
	}
	if detail.Lattice {
		plan.Summary = append(plan.Summary, "the points come from independent shifts of a lattice")
	}
	plan.Detail, err = proto.Marshal(detail)
	return plan, err
}

// planSet uses the most structure that a lone set offers.
func planSet(subject *sets.Subject) (*pb.MeasurePlan, error) {
	view, err := subject.Linear(0)
	switch {
	case err != nil:
		return nil, err
	case view != nil && view.Rows == nil:
		return knownBox(view.Count, func(i int) polytope.Interval { return side(view, i) }, view.Complement), nil
	case view != nil:
		return planLinear(subject, view)
	}
	scene, err := subject.Scene()
	if err != nil {
		return nil, err
	}
	shape, outside := sets.Uncomplemented(scene.Shapes[0])
	ball, exact := shape.GetNormBall(), sets.ExactMeasure(scene.Shapes[0])
	switch {
	case ball.GetP() == 2:
		return knownBall(float64(ball.Dim), 2*math.Log(ball.Radius), outside), nil
	case exact != nil:
		return &pb.MeasurePlan{Design: &pb.MeasurePlan_Known{Known: *exact}, Bias: 1e-15 * float64(1+scene.Rank), LogMeasureBound: math.Inf(-1)}, nil
	case ball != nil:
		if detail := planBall(float64(ball.Dim), ball.P, ball.Radius, outside); detail != nil {
			return detail, nil
		}
	case shape.GetQuadratic() != nil:
		return quadricOf(shape.GetQuadratic(), scene.Dim).plan(outside), nil
	case shape.GetFacets() != nil:
		return choose(planesCandidate(scene.Shapes[0], math.Inf(1))), nil
	}
	return planPoints(scene)
}
