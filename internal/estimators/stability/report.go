package stability

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/estimators/noise"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Reporter implements method.Method.
func (Method) Reporter(spec *pb.JobSpec, _ []method.Stage, plan *pb.Plan) (method.Reporter, error) {
	detail := &pb.StabilityPlan{}
	if err := proto.Unmarshal(plan.Detail, detail); err != nil {
		return nil, err
	}
	detail.Shape = nil // it can be large
	field, values := noise.Correlations(spec.GetNoiseStability())
	pairs := float64(detail.PairsPerUnit)

	return func(t *pb.Tally) (method.Findings, error) {
		totals, err := layout(detail).Read(t)
		if err != nil {
			return method.Findings{}, err
		}
		share := func(value int, bias float64) estimate.Estimate {
			return estimate.Proportion(estimate.Shares{
				Units: totals.Units(), Mean: totals.Mean(value) / pairs, Variance: totals.Variance(value) / pairs / pairs,
				Step: 1 / pairs, Bias: bias,
			})
		}
		var stabilities, sensitivities []estimate.Estimate
		for i, c := range detail.Correlations {
			flips := estimate.Certain(0)
			if !c.AlwaysAgrees {
				flips = share(1+i, c.Bias)
			}
			flips.Exact = c.ExactSensitivity
			at := estimate.Number(field, values[i])
			stabilities = append(stabilities, flips.Affine(-2, 1).Named(stability, at))
			sensitivities = append(sensitivities, flips.Named(sensitivity, at))
		}
		inside := share(0, detail.Bias).Affine(-1, 1)
		if detail.Constant {
			inside = estimate.Certain(inside.Value)
		}
		inside.Exact = detail.ExactMeasure
		return method.Findings{Estimates: slices.Concat(stabilities, sensitivities, []estimate.Estimate{inside.Named(measure)})}, nil
	}, nil
}
