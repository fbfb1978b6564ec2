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

// repeated bounds each of count coordinates by the same interval.
func repeated(count int, r interval) *pb.Shape {
	if r.empty() {
		r = nothing
	}
	f := facetsWithin([]interval{r})
	if !r.empty() && !r.everything() {
		f.Count = uint64(count)
	}
	return shapeOf(f)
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
		Count: uint64(len(intervals)),
		Lower: side(everything.lower, func(r interval) float64 { return r.lower }),
		Upper: side(everything.upper, func(r interval) float64 { return r.upper }),
	}
}

// runs yields each interval with the number of consecutive normals that have it.
func runs(f *pb.Facets) iter.Seq2[interval, float64] {
	return func(yield func(interval, float64) bool) {
		current, length := intervalAt(f.Lower, f.Upper, 0), float64(f.Count)
		if max(len(f.Lower), len(f.Upper)) > 1 {
			length = 0
			for i := range int(f.Count) {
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

// Symmetric tells whether x and −x are always on the same side because every bound is mirrored.
func Symmetric(shape *pb.Shape) bool {
	f := shape.GetFacets()
	return f == nil || slices.EqualFunc(f.Lower, f.Upper, func(lower, upper float64) bool { return lower == -upper })
}

// Constant tells whether the shape is plainly empty or the whole space.
func Constant(shape *pb.Shape) bool {
	f := shape.GetFacets()
	r := intervalAt(f.GetLower(), f.GetUpper(), 0)
	return f != nil && (r.empty() || r.everything())
}

// Rank is the number of Gaussian coordinates that the facets depend on.
func Rank(f *pb.Facets) int {
	switch normals := f.Normals.(type) {
	case *pb.Facets_Listed:
		return int(normals.Listed.Rank)
	case *pb.Facets_Random:
		return int(min(f.Count, normals.Random.Dim))
	}
	return int(f.Count)
}
