package ensemble

import (
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// spread names the standard deviation between instances.
const spread = "spread"

func (w wrapped) Reporter(spec *pb.JobSpec, earlier []method.Stage, plan *pb.Plan) (method.Reporter, error) {
	e, err := ensembleOf(plan)
	if err != nil {
		return nil, err
	}
	if len(e.Plans) == 0 {
		return w.Method.Reporter(spec, earlier, plan)
	}
	notes := []string{fmt.Sprintf("the values are means over %d instances; more instances, and not stop, make their errors smaller", len(e.Plans))}
	e.Plans, e.Spec = nil, nil
	return func(t *pb.Tally) (method.Findings, error) {
		totals, err := layout(e).Read(t)
		if err != nil {
			return method.Findings{}, err
		}
		var means, spreads []estimate.Estimate
		for i, centre := range e.Centres {
			means = append(means, meanOf(totals, i, centre))
			at := slices.Concat([]*pb.Coordinate{estimate.Label("of", centre.Name)}, centre.At)
			spreads = append(spreads, spreadOf(totals, i).Affine(centre.StdError, 0).Named(spread, at...))
		}
		return method.Findings{Estimates: append(means, spreads...), Notes: notes}, nil
	}, nil
}

// meanOf estimates the mean of the instances' true values.
func meanOf(totals tally.Totals, index int, centre *pb.Estimate) estimate.Estimate {
	first, unit := valuesEach*index, centre.StdError
	values := func(which int) estimate.Values {
		return estimate.Values{Units: totals.Units(), Mean: totals.Mean(first + which), Variance: totals.Variance(first + which)}
	}
	v := values(mean)
	// Where no instance shows a hit, the method's own error still speaks.
	v.Step, v.Bias = math.Sqrt(totals.Mean(first+variance)), totals.Mean(first+bias)
	e := estimate.Mean(v).Affine(unit, centre.Value).Named(centre.Name, centre.At...)
	if e.Beside = slices.Clone(centre.Beside); values(below).Mean == 0 && values(above).Mean == 0 {
		return e
	}
	return e.Blurred(e.Minus(estimate.Mean(values(below)).Affine(unit, 0)), e.Minus(estimate.Mean(values(above)).Affine(-unit, 0)))
}

// spreadOf estimates the standard deviation of the instances' true values.
func spreadOf(totals tally.Totals, index int) estimate.Estimate {
	first, n := valuesEach*index, float64(max(2, totals.Units()))
	centre, observed := totals.Mean(first+mean), totals.Variance(first+mean)
	between := totals.Mean(first+product) - float64(centre*centre) + observed/n
	// The variance of the linear part, and no less than normal values would give.
	linear := totals.Variance(first+product) - float64(4*centre*totals.Covariance(index)) + float64(4*centre*centre*observed)
	stdError := math.Sqrt(max(linear, 2*observed*observed)/(n-1)) + totals.Mean(first+variance)/n
	root := func(variance float64) float64 { return math.Sqrt(max(0, variance)) }
	value, arithmetic := root(between), totals.Mean(first+bias)
	// A standard deviation moves by at most the root mean square of what the values move by.
	square := func(which int) float64 { return math.Pow(totals.Mean(first+which), 2) + totals.Variance(first+which) }
	slack := arithmetic + math.Sqrt(square(below)+square(above))
	return estimate.Estimate{
		Value: value, Sampling: root(max(0, between)+stdError) - value, Bias: arithmetic,
		Interval: func(level *estimate.Level) (float64, float64) {
			// A variance's error grows with it, so the interval is symmetric on a logarithmic scale.
			scale := max(observed, stdError, math.SmallestNonzeroFloat64)
			reach := min(20, level.Student(uint64(n)-1)*stdError/scale)
			return max(0, root(between+scale*math.Expm1(-reach))-slack), root(max(0, between)+scale*math.Expm1(reach)) + slack
		},
	}
}
