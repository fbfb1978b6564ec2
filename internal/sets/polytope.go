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

func (c *checker) polytope(p *pb.Polytope) Planner {
	columns, values := int(min(p.GetA().GetColumns(), MaxDim+1)), p.GetA().GetValues()
	c.require(len(values) > 0 && columns > 0, "a", "missing")
	c.require(len(p.B) > 0, "b", "missing")
	if c.err != nil {
		return nil
	}
	c.spans("a", columns, "columns")
	c.require(len(values)%columns == 0, "a", "%d numbers do not fill rows of %d", len(values), columns)
	if i := slices.IndexFunc(values, func(x float64) bool { return !finite(x) }); i >= 0 {
		c.require(false, "a", "row %d, column %d is %v; it must be finite", i/columns+1, i%columns+1, values[i])
	}
	c.require(len(p.B) == 1 || len(p.B) == len(values)/columns, "b", "has %d entries, but a has %d rows", len(p.B), len(values)/columns)
	c.bounds("b", p.B...)
	return func(int) *pb.Shape { return planPolytope(p) }
}

// constraint bounds the projection on the unit vector row/length.
type constraint struct {
	row    []float64
	length float64 // negative where the row is turned around
	interval
	key float64 // the unit vector's projection on a fixed direction; never negative
}

func planPolytope(p *pb.Polytope) *pb.Shape {
	constraints, feasible := unitConstraints(p)
	constraints = mergeParallel(constraints)
	if !feasible || slices.ContainsFunc(constraints, constraint.empty) {
		return repeated(1, nothing)
	}
	var normals *pb.ListedNormals
	if slices.ContainsFunc(constraints, constraint.oblique) {
		normals = reduce(constraints)
	}
	intervals := make([]interval, len(constraints))
	for i, c := range constraints {
		intervals[i] = c.interval
	}
	if normals == nil {
		return box(intervals)
	}
	f := facetsWithin(intervals)
	f.Normals = &pb.Facets_Listed{Listed: normals}
	return shapeOf(f)
}

func (c constraint) oblique() bool {
	return floats.Count(func(x float64) bool { return x != 0 }, c.row) > 1
}

// unitConstraints drops the rows that always hold, and turns the others so that parallel ones point the same way.
func unitConstraints(p *pb.Polytope) (constraints []constraint, feasible bool) {
	direction, source := make([]float64, p.A.Columns), rand.New(rand.NewPCG(0, 0))
	for i := range direction {
		direction[i] = source.Float64() - 0.5
	}
	floats.Scale(1/floats.Norm(direction, 2), direction)

	i := 0
	for row := range slices.Chunk(p.A.Values, len(direction)) {
		c := constraint{row: row, length: floats.Norm(row, 2), interval: intervalAt(nil, p.B, i)}
		i++
		if c.length == 0 && c.upper < 0 {
			return nil, false
		}
		if c.upper /= c.length; c.length == 0 || c.everything() {
			continue
		}
		if c.key = floats.Dot(row, direction) / c.length; c.key < 0 {
			c.turn()
		}
		constraints = append(constraints, c)
	}
	return constraints, true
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
				m.interval = interval{max(m.lower, c.lower), min(m.upper, c.upper)}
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
