package clwe

import (
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Reporter implements method.Method.
func (Trials) Reporter(_ *pb.JobSpec, _ []method.Stage, plan *pb.Plan) (method.Reporter, error) {
	p, err := readTrialsPlan(plan)
	if err != nil {
		return nil, err
	}
	return func(t *pb.Tally) (method.Findings, error) {
		totals, err := trialsLayout.Read(t)
		if err != nil {
			return method.Findings{}, err
		}
		share := func(value int, step float64) estimate.Estimate {
			return estimate.Proportion(estimate.Shares{Units: totals.Units(), Mean: totals.Mean(value), Variance: totals.Variance(value), Step: step})
		}
		alarms := share(falsePositiveShare, 1)
		alarms.Exact = p.ExactFalsePositive
		estimates := []estimate.Estimate{
			share(rightShare, 0.5).Affine(2, -1).Named(advantage),
			alarms.Named(falsePositive),
			share(falseNegativeShare, 1).Named(falseNegative),
			// A search may find the secret rarely, and then the cosine jumps by 1.
			share(cosineShare, 0.5).Affine(2, -1).Named(secretCosine),
		}
		return method.Findings{Estimates: estimates, Facts: parameterFacts(p.setting.Parameters), Notes: p.design.Notes}, nil
	}, nil
}
