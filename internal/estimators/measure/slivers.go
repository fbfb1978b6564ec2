package measure

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mehler-mc/mehler/internal/estimators/measure/polytope"
	"github.com/mehler-mc/mehler/internal/gaussian"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// side returns a box's bounds on one coordinate.
func side(box *pb.Box, i int) polytope.Interval {
	entry := func(bounds []float64, open float64) float64 {
		if len(bounds) == 0 {
			return open
		}
		return bounds[min(i, len(bounds)-1)]
	}
	return polytope.Between(entry(box.Lower, math.Inf(-1)), entry(box.Upper, math.Inf(1)))
}

// hasSliver tells whether the job's set is a box with a side so thin that standardising its ends would round its width.
func hasSliver(spec *pb.JobSpec) bool {
	box, mean := spec.GetSet().GetBox(), spec.GetGaussian().GetMean()
	if box == nil || spec.Gaussian == nil {
		return false
	}
	for i := range max(len(box.Lower), len(box.Upper), len(mean)) {
		r := side(box, i)
		size := math.Abs(r.Lower)
		if len(mean) > 0 {
			size += math.Abs(mean[min(i, len(mean)-1)])
		}
		if !r.Empty() && r.Width < 1e-3*size {
			return true
		}
	}
	return false
}

// planSliver reads such a box as it was typed, since the sets' own view keeps only the ends of each side.
func planSliver(spec *pb.JobSpec) (*pb.MeasurePlan, error) {
	f, err := gaussian.New(spec.Gaussian, int(spec.GetDim()))
	if err != nil {
		return nil, err
	}
	standardised := func(i int) polytope.Interval {
		r, mean := side(spec.Set.GetBox(), i), f.Mean(i)
		switch {
		case f.Sigma(i) > 0:
			return r.Standardise(mean, f.Sigma(i))
		case r.Lower <= mean && mean <= r.Upper:
			return polytope.Between(math.Inf(-1), math.Inf(1))
		}
		return polytope.Interval{}
	}
	if f.Independent() {
		return knownBox(f.Dim, standardised, false), nil
	}
	l := &linear{}
	for i, row := range f.Rows {
		if standardised(i).Empty() {
			return constant(false), nil
		}
		if f.Sigma(i) > 0 {
			floats.Scale(1/floats.Norm(row, 2), row)
			l.constraints = append(l.constraints, polytope.Constraint{Row: row, Interval: standardised(i)})
		}
	}
	return l.planPaths(polytope.Order(l.constraints), float64(f.Dim*f.Rank*f.Rank)), nil
}
