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
		totals, err := p.numbers().Layout().Read(t)
		if err != nil {
			return method.Findings{}, err
		}
		rate := func(value int) estimate.Estimate {
			return estimate.Proportion(estimate.Shares{Units: totals.Units(), Mean: totals.Mean(value), Variance: totals.Variance(value), Step: 1})
		}
		// A rare wrong answer moves the advantage by 1, and a search's rare find moves the cosine by as much.
		signed := func(value int) estimate.Estimate {
			return estimate.Mean(estimate.Values{Units: totals.Units(), Mean: totals.Mean(value), Variance: totals.Variance(value), Step: 1}).Between(-1, 1)
		}
		alarms := rate(falsePositiveValue)
		alarms.Exact = p.ExactFalsePositive
		estimates := []estimate.Estimate{
			signed(advantageValue).Named(advantage),
			alarms.Named(falsePositive),
			rate(falseNegativeValue).Named(falseNegative),
			signed(cosineValue).Named(secretCosine),
		}
		for i, name := range p.design.Names {
			for side, kind := range []string{"planted", "uniform"} {
				e := p.numbers().Estimate(t, totals, side*len(p.design.Names)+i)
				estimates = append(estimates, e.Named(name, estimate.Label("instance", kind)))
			}
		}
		return method.Findings{Estimates: estimates, Facts: parameterFacts(p.setting.Parameters), Notes: p.design.Notes}, nil
	}, nil
}
