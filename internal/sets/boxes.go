package sets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// normal checks an optional normal vector and returns its length.
func (c *checker) normal(normal []float64) float64 {
	if len(normal) == 0 {
		return 1
	}
	c.spans("normal", len(normal), "entries")
	length := floats.Norm(normal, 2)
	c.require(finite(length), "normal", "must hold finite numbers")
	c.require(length > 0, "normal", "is the zero vector")
	return length
}

func (c *checker) halfspace(h *pb.Halfspace) Planner {
	length := c.normal(h.Normal)
	if h.Measure != nil {
		c.measure(*h.Measure, "threshold", h.Threshold != nil)
	} else if h.Threshold == nil {
		h.Threshold = new(0.0)
	}
	c.require(!math.IsNaN(h.GetThreshold()), "threshold", "is not a number")
	return func(int) *pb.Shape {
		threshold := h.GetThreshold() / length
		if h.Measure != nil {
			threshold = distuv.UnitNormal.Quantile(*h.Measure)
		}
		return repeated(1, interval{math.Inf(-1), threshold})
	}
}

func (c *checker) slab(s *pb.Slab) Planner {
	length := c.normal(s.Normal)
	c.sizeOrMeasure("half_width", s.HalfWidth, s.Measure)
	return func(int) *pb.Shape { return cube(1, s.GetHalfWidth()/length, s.Measure) }
}

func (c *checker) cube(s *pb.Cube) Planner {
	c.sizeOrMeasure("half_width", s.HalfWidth, s.Measure)
	return func(dim int) *pb.Shape { return cube(dim, s.GetHalfWidth(), s.Measure) }
}

// cube has the given measure, or else the given half-width.
func cube(dim int, halfWidth float64, measure *float64) *pb.Shape {
	if measure != nil {
		outside := -math.Expm1(math.Log(*measure) / float64(dim))
		if halfWidth = -distuv.UnitNormal.Quantile(outside / 2); outside > 0.5 {
			halfWidth = math.Sqrt2 * math.Erfinv(math.Pow(*measure, 1/float64(dim)))
		}
	}
	return repeated(dim, interval{-halfWidth, halfWidth})
}

func (c *checker) box(b *pb.Box) Planner {
	side := func(field string, bounds []float64) {
		c.bounds(field, bounds...)
		if len(bounds) > 1 {
			c.spans(field, len(bounds), "entries")
		}
	}
	side("lower", b.Lower)
	side("upper", b.Upper)
	c.require(len(b.Lower)+len(b.Upper) > 0, "", "needs lower, upper or both")
	for i := 0; c.err == nil && i < max(len(b.Lower), len(b.Upper)); i++ {
		r := intervalAt(b.Lower, b.Upper, i)
		if r.lower > r.upper {
			c.require(false, "lower", "entry %d is %v, above the upper bound %v", i+1, r.lower, r.upper)
		}
	}
	return func(dim int) *pb.Shape {
		if max(len(b.Lower), len(b.Upper)) == 1 {
			return repeated(dim, intervalAt(b.Lower, b.Upper, 0))
		}
		intervals := make([]interval, dim)
		for i := range intervals {
			intervals[i] = intervalAt(b.Lower, b.Upper, i)
		}
		return box(intervals)
	}
}

// box is the product of intervals.
func box(intervals []interval) *pb.Shape {
	intervals = slices.DeleteFunc(intervals, interval.everything)
	switch {
	case slices.ContainsFunc(intervals, interval.empty):
		return repeated(1, nothing)
	case len(intervals) == 0:
		return repeated(1, everything)
	}
	return shapeOf(facetsWithin(intervals))
}

func (c *checker) signProduct(s *pb.SignProduct) Planner {
	c.require(s.Count != nil, "count", "missing")
	c.require(s.GetCount() >= 1 && s.GetCount() <= MaxDim, "count", "%d is outside 1 to %d", s.GetCount(), MaxDim)
	c.require(c.dim == 0 || s.GetCount() <= uint64(c.dim), "count", "%d exceeds the dimension, %d", s.GetCount(), c.dim)
	return func(int) *pb.Shape {
		shape := repeated(int(s.GetCount()), interval{0, math.Inf(1)})
		shape.GetFacets().Parity = true
		return shape
	}
}
