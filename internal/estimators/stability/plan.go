package stability

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// design is what a way of sampling tells the plan about one unit.
type design struct {
	vectors, pairs           uint64
	seconds                  float64
	sharedBytes, threadBytes uint64
	summary                  []string
}

// Plan implements method.Method.
func (Method) Plan(spec *pb.JobSpec, _ []method.Stage) (*pb.Plan, error) {
	subject, err := sets.Check(spec)
	if err != nil {
		return nil, err
	}
	scene, err := subject.Scene()
	if err != nil {
		return nil, err
	}
	shape := scene.Shapes[0]
	if shape.GetFacets() == nil && shape.GetNormBall() == nil {
		return nil, refusal.Field("set", "noise_stability takes only sets with facets, and balls")
	}
	detail := &pb.StabilityPlan{Shape: shape, Bias: sets.Bias(shape), ExactMeasure: sets.ExactMeasure(shape), Constant: sets.Constant(shape)}
	worstBias := planCorrelations(detail, angles(spec.GetNoiseStability()))

	choose := designPlanes
	if shape.GetNormBall() != nil {
		choose = designChunks
	}
	d := choose(detail)
	detail.PairsPerUnit, detail.UnitsPerBlock = d.pairs, method.UnitsPerBlock(d.seconds)

	encoded, err := proto.Marshal(detail)
	return &pb.Plan{
		SamplesPerBlock: d.vectors * detail.UnitsPerBlock,
		BlockSeconds:    d.seconds * float64(detail.UnitsPerBlock),
		TrustedBlocks:   method.TrustedBlocks(detail.UnitsPerBlock),
		SharedBytes:     d.sharedBytes,
		ThreadBytes:     d.threadBytes,
		Summary:         d.summary,
		Detail:          encoded,
		SmallestErrors: []*pb.SmallestError{
			{Estimate: stability, StdError: 2 * worstBias},
			{Estimate: sensitivity, StdError: worstBias},
			{Estimate: measure, StdError: detail.Bias},
		},
	}, err
}

func angles(s *pb.NoiseStability) []float64 {
	var angles []float64
	for _, rho := range s.Rho {
		angles = append(angles, math.Acos(rho))
	}
	for _, t := range s.T {
		// Going through ρ would round a short time to nothing.
		angles = append(angles, math.Atan2(math.Sqrt(-math.Expm1(-2*t)), math.Exp(-t)))
	}
	return angles
}

func planCorrelations(detail *pb.StabilityPlan, angles []float64) (worstBias float64) {
	exact, symmetric := sets.ExactSensitivities(detail.Shape, angles), sets.Symmetric(detail.Shape)
	for i, angle := range angles {
		c := &pb.Correlation{Angle: angle, ExactSensitivity: exact[i]}
		c.AlwaysAgrees = detail.Constant || angle == 0 || angle == math.Pi && symmetric
		if !c.AlwaysAgrees {
			// Either point can be misjudged. The angle is rounded too, and the sensitivity's slope in it
			// is at most the number of facets, and at most 1/angle.
			slope := min(float64(detail.Shape.GetFacets().GetNormals().GetCount()), 1/angle)
			c.Bias = 2*detail.Bias + slope*math.Pi/kernel.Turn
		}
		detail.Correlations, worstBias = append(detail.Correlations, c), max(worstBias, c.Bias)
	}
	return worstBias
}
