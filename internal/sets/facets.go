package sets

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// interval bounds the projection on one normal.
type interval struct{ lower, upper float64 }

var (
	everything = interval{math.Inf(-1), math.Inf(1)}
	nothing    = interval{math.Inf(-1), math.Inf(-1)}
)

func (r interval) everything() bool { return r == everything }

// empty includes a single point, which has measure 0.
func (r interval) empty() bool { return r.lower >= r.upper }

func (r interval) holds(y float64) bool { return r.lower <= y && y <= r.upper }

func (r interval) meet(other interval) interval {
	return interval{max(r.lower, other.lower), min(r.upper, other.upper)}
}

// standardised bounds z where the interval bounds mean + sigma·z.
func (r interval) standardised(mean, sigma float64) interval {
	switch {
	case sigma > 0:
		return interval{(r.lower - mean) / sigma, (r.upper - mean) / sigma}
	case r.holds(mean):
		return everything
	}
	return nothing
}

// logMeasure keeps its relative accuracy in both tails.
func (r interval) logMeasure() float64 {
	cdf := distuv.UnitNormal.CDF
	switch {
	case r.upper < 0:
		return math.Log(cdf(r.upper) - cdf(r.lower))
	case r.lower > 0:
		return math.Log(cdf(-r.lower) - cdf(-r.upper))
	}
	if outside := cdf(r.lower) + cdf(-r.upper); outside < 0.5 {
		return math.Log1p(-outside)
	}
	return math.Log((math.Erf(r.upper/math.Sqrt2) - math.Erf(r.lower/math.Sqrt2)) / 2)
}

// intervalAt reads lists of bounds that have an entry for each normal, one for all, or none.
func intervalAt(lower, upper []float64, i int) interval {
	r := everything
	if len(lower) > 0 {
		r.lower = lower[min(i, len(lower)-1)]
	}
	if len(upper) > 0 {
		r.upper = upper[min(i, len(upper)-1)]
	}
	return r
}

func shapeOf(f *pb.Facets) *pb.Shape { return &pb.Shape{Kind: &pb.Shape_Facets{Facets: f}} }

// facetsOn bounds the projection on each of the forms, by an interval of its own or one for all.
func facetsOn(normals forms, intervals ...interval) *region {
	f := facetsWithin(intervals)
	f.Normals = &pb.Directions{Count: uint64(normals.count)}
	return &region{shape: shapeOf(f), forms: normals}
}

// constant is the whole space, or else the empty set.
func constant(holds bool) *region {
	if holds {
		return facetsOn(forms{count: 1}, everything)
	}
	return facetsOn(forms{count: 1}, nothing)
}

// repeated bounds the projection on each of the forms by the same interval.
func repeated(normals forms, r interval) *region {
	if r.empty() || r.everything() {
		return constant(!r.empty())
	}
	return facetsOn(normals, r)
}

func facetsWithin(intervals []interval) *pb.Facets {
	side := func(open float64, bound func(interval) float64) []float64 {
		count := len(intervals)
		if first := bound(intervals[0]); !slices.ContainsFunc(intervals, func(r interval) bool { return bound(r) != first }) {
			if count = 1; first == open {
				return nil
			}
		}
		bounds := make([]float64, count)
		for i := range bounds {
			bounds[i] = bound(intervals[i])
		}
		return bounds
	}
	return &pb.Facets{
		Lower: side(everything.lower, func(r interval) float64 { return r.lower }),
		Upper: side(everything.upper, func(r interval) float64 { return r.upper }),
	}
}

// runs yields each interval with the number of consecutive normals that have it.
func runs(f *pb.Facets) iter.Seq2[interval, float64] {
	return func(yield func(interval, float64) bool) {
		current, length := intervalAt(f.Lower, f.Upper, 0), float64(f.Normals.Count)
		if max(len(f.Lower), len(f.Upper)) > 1 {
			length = 0
			for i := range int(f.Normals.Count) {
				if r := intervalAt(f.Lower, f.Upper, i); r != current {
					if !yield(current, length) {
						return
					}
					current, length = r, 0
				}
				length++
			}
		}
		yield(current, length)
	}
}

func mirrored(f *pb.Facets) bool {
	return slices.EqualFunc(f.Lower, f.Upper, func(lower, upper float64) bool { return lower == -upper })
}
