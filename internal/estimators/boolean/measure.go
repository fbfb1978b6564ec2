package boolean

import (
	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

const measure = "measure"

var measureMethod = estimator{name: "measure", design: designMeasure, traits: func() method.Traits {
	return method.Traits{
		Version:     1,
		Estimates:   []string{measure},
		Targets:     []string{measure},
		DefaultStop: &pb.Stop{RelativeError: new(1e-2)},
		Proofs:      onEachForm(&pb.JobSpec{Estimator: &pb.JobSpec_Measure{Measure: &pb.Measure{}}}),
	}
}}

func designMeasure(spec *pb.JobSpec, f *cube.Function) (*design, error) {
	run := newDraw(f)
	return &design{
		layout:  tally.Layout{Counts: 1},
		samples: run.points(), seconds: run.seconds(f.Cost.ValueSeconds), trustedBlocks: 1, rows: run.rows(),
		summary: "counts the uniform points at which it is true",
		newSampler: func() sampler {
			evaluator, rows, values := f.NewEvaluator(), make([]cube.Row, run.rows()), new(cube.Row)
			return func(w work) {
				for range w.units {
					for x := range run.fill(rows, w.stream) {
						evaluator.Values(values, x)
						w.Count(0, uint64(values.Count()))
					}
					w.AddUnit(nil)
				}
			}
		},
		newReporter: func() reporter {
			return func(totals tally.Totals) method.Findings {
				e := shareUnless(f.Constant, totals.Count(0), totals.Units()*uint64(run.points()))
				return method.Findings{Estimates: []estimate.Estimate{asMeasure(e, f)}}
			}
		},
	}, readsOnly(spec.GetMeasure())
}

func asMeasure(e estimate.Estimate, f *cube.Function) estimate.Estimate {
	if f.Exact != nil {
		e.Exact = new(f.Exact.Measure())
	}
	return e.Named(measure)
}
