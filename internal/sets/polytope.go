package sets

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// sameWithin is how far apart normals or bounds may be and count as equal. It is below what float32 resolves.
const sameWithin = 1e-8

func (c *checker) polytope(s *pb.Polytope) builder {
	rows, columns := c.matrix("a", s.A)
	c.require(len(s.B) > 0, "b", "missing")
	c.spans("a", columns, "columns")
	c.require(len(s.B) == 1 || len(s.B) == rows, "b", "has %d entries, but a has %d rows", len(s.B), rows)
	c.bounds("b", s.B...)
	c.optionalMeasure(s.Measure)
	return func(p *planner) *region {
		constraints := make([]constraint, rows)
		for i := range constraints {
			constraints[i] = p.constrain(s.A.Values[i*columns:][:columns], intervalAt(nil, s.B, i))
		}
		return polytope(constraints)
	}
}

// constraint bounds the projection on a unit vector.
type constraint struct {
	direction
	interval
	key float64 // the unit vector's projection on a fixed direction; never negative
}

// pull writes normal·x as offset + length·y, for the projection y of z on a direction. The length may be 0.
func (p *planner) pull(normal []float64) (d direction, offset float64) {
	if !p.Standard() || p.zoom != 1 {
		normal, offset = p.Pull(normal)
		floats.Scale(1/p.zoom, normal)
	}
	return directionOf(normal), offset / p.zoom
}

// constrain bounds normal·x.
func (p *planner) constrain(normal []float64, r interval) constraint {
	d, offset := p.pull(normal)
	return constraint{direction: d, interval: r.standardised(offset, d.length)}
}

func polytope(constraints []constraint) *region {
	if slices.ContainsFunc(constraints, constraint.empty) {
		return constant(false)
	}
	constraints = slices.DeleteFunc(constraints, constraint.everything)
	if !slices.ContainsFunc(constraints, constraint.oblique) {
		bounds := make([]axisBound, len(constraints))
		for i, c := range constraints {
			axis := slices.IndexFunc(c.row, nonzero)
			if c.row[axis]/c.length < 0 {
				c.turn()
			}
			bounds[i] = axisBound{uint32(axis), c.interval}
		}
		return box(bounds)
	}
	orient(constraints)
	if constraints = mergeParallel(constraints); slices.ContainsFunc(constraints, constraint.empty) {
		return constant(false)
	}
	return listed(constraints)
}

func listed(constraints []constraint) *region {
	normals, intervals := make([]direction, len(constraints)), make([]interval, len(constraints))
	for i, c := range constraints {
		normals[i], intervals[i] = c.direction, c.interval
	}
	return facetsOn(along(normals...), intervals...)
}

func (c constraint) oblique() bool { return floats.Count(nonzero, c.row) > 1 }

// orient turns the constraints so that parallel ones point the same way.
func orient(constraints []constraint) {
	fixed, source := make([]float64, len(constraints[0].row)), rand.New(rand.NewPCG(0, 0))
	for i := range fixed {
		fixed[i] = source.Float64() - 0.5
	}
	floats.Scale(1/floats.Norm(fixed, 2), fixed)
	for i := range constraints {
		c := &constraints[i]
		if c.key = floats.Dot(c.row, fixed) / c.length; c.key < 0 {
			c.turn()
		}
	}
}

func (c *constraint) turn() {
	c.length, c.key, c.interval = -c.length, -c.key, interval{-c.upper, -c.lower}
}

func (c constraint) parallel(other constraint) bool {
	distance := 0.0
	for i := 0; i < len(c.row) && distance <= sameWithin*sameWithin; i++ {
		gap := c.row[i]/c.length - other.row[i]/other.length
		distance += gap * gap
	}
	return distance <= sameWithin*sameWithin
}

// mergeParallel joins the constraints on one normal, so that opposite facets share a projection.
func mergeParallel(constraints []constraint) []constraint {
	slices.SortStableFunc(constraints, func(a, b constraint) int { return cmp.Compare(a.key, b.key) })
	merged := constraints[:0]
next:
	for _, c := range constraints {
		// Missing a twin only costs time, so the look back is short.
		const lookBack = 16
		for i := len(merged) - 1; i >= max(0, len(merged)-lookBack) && c.key-merged[i].key <= sameWithin; i-- {
			if m := &merged[i]; c.parallel(*m) {
				m.interval = m.meet(c.interval)
				continue next
			}
		}
		merged = append(merged, c)
	}
	for i := range merged {
		switch c := &merged[i]; {
		case math.IsInf(c.upper, 1):
			c.turn() // with every lone bound on one side, the other side needs no scan
		case math.Abs(c.lower+c.upper) <= sameWithin*c.upper:
			c.lower = -c.upper
		}
	}
	return merged
}
