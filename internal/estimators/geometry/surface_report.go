package geometry

import (
	"fmt"
	"math"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func (surfaceArea) reporter(spec *pb.JobSpec, detail *pb.GeometryPlan) func(tally.Totals) method.Findings {
	c, known := areaComparison(detail), knownOf(detail, areaBiases, func(_ int, shape *pb.Shape) *float64 { return exactArea(shape) })
	area := bounded{estimate.Quantity{Name: areaName, Difference: estimate.Difference, Step: tileStep, Known: known}, 0, math.Inf(1)}
	var gridded []int
	var notes []string
	for set, shape := range detail.Scene.Shapes {
		if needsGrid(shape) {
			gridded = append(gridded, set)
			notes = []string{fmt.Sprintf("the area of a set that offers only membership is a lower bound: parts thinner than about %v can be missed",
				spec.GetSurfaceArea().GetResolution())}
		}
	}
	return func(totals tally.Totals) method.Findings {
		estimates := area.report(c, totals)
		for set := range detail.GetArea().MeanArcEnds {
			// With few units or crossings the regression falls back on a bound that is far too wide.
			if e := controlled(detail, totals, set, known[set]); e.Sampling < estimates[set].Sampling {
				estimates[set] = e.Named(areaName, c.At(set)...)
			}
		}
		for _, set := range gridded {
			estimates[set].Beside = []*pb.Coordinate{estimate.Label("bound", "lower")}
		}
		return method.Findings{Estimates: estimates, Notes: notes}
	}
}

// controlled regresses a set's area on how far the number and the length of its facets' arcs are from their known means.
// Each arc brings crossings and hides those of others, so between them the two explain much of the variance.
func controlled(detail *pb.GeometryPlan, totals tally.Totals, set int, known estimate.Known) estimate.Estimate {
	const whole = 1 << 24 // far above any area, which the regression takes as a share of it
	count, length := controlsOf(detail, set)
	e := estimate.Controlled(
		estimate.Shares{
			Units: totals.Units(), Mean: totals.Mean(set) / whole, Variance: totals.Variance(set) / whole / whole,
			Step: tileStep / whole, Bias: known.Bias / whole,
		},
		estimate.Controls{
			Means: [2]float64{totals.Mean(count), totals.Mean(length)}, Variances: [2]float64{totals.Variance(count), totals.Variance(length)},
			Covariance: totals.Covariance(3*set + 2),
		},
		[2]float64{totals.Covariance(3*set) / whole, totals.Covariance(3*set+1) / whole},
	).Affine(whole, 0)
	e.Exact = known.Exact
	return e
}
