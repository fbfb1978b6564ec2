package sets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mehler-mc/mehler/internal/gaussian"
	"github.com/mehler-mc/mehler/internal/numeric"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func (c *checker) quadric(s *pb.Quadric) builder {
	rows, columns := c.matrix("q", s.Q)
	c.require(rows == 1 || rows == columns, "q", "has %d rows and %d columns; it must be square, or one row for its diagonal", rows, columns)
	if columns > 1 {
		c.spans("q", columns, "columns")
	}
	if len(s.B) > 1 {
		c.spans("b", len(s.B), "entries")
	}
	c.numbers("b", s.B...)
	c.level("c", &s.C, s.Measure, true)
	return func(p *planner) *region { return p.quadric(quadric{q: s.Q, b: s.B, c: s.GetC()}) }
}

// diagonalOf returns the diagonal of a quadric's matrix, or nil if it has other entries.
func diagonalOf(q *pb.Matrix) []float64 {
	n, diagonal := int(q.Columns), q.Values
	if len(q.Values) > n {
		diagonal = make([]float64, n)
		for i := range diagonal {
			diagonal[i] = q.Values[i*n+i]
		}
		if floats.Count(nonzero, diagonal) < floats.Count(nonzero, q.Values) {
			return nil
		}
	}
	return gaussian.Shortest(diagonal)
}

// quadric is xᵀq x + b·x ≤ c, where x has some of the coordinates in order: all of them if none are listed, as they must
// be for a Gaussian that is not Independent.
type quadric struct {
	coordinates []int
	q           *pb.Matrix
	b           []float64
	c           float64
}

func (p *planner) quadric(f quadric) *region {
	if f.coordinates == nil {
		f.coordinates = firstIndices(p.Dim)
	}
	// About the mean, it is uᵀq u + gradient·u ≤ c. Rounding moves c in proportion to the size of its terms.
	n, diagonal, gradient := len(f.coordinates), diagonalOf(f.q), make([]float64, p.Dim)
	c, size := f.c, 0.0
	for k, i := range f.coordinates {
		bend := entry(diagonal, k) * 2 * p.Mean(i)
		for l := 0; diagonal == nil && !p.Centred() && l < n; l++ {
			bend += (f.q.Values[k*n+l] + f.q.Values[l*n+k]) * p.Mean(f.coordinates[l])
		}
		gradient[i] = entry(f.b, k) + bend
		c, size = c-(entry(f.b, k)+bend/2)*p.Mean(i), size+(math.Abs(entry(f.b, k))+math.Abs(bend/2))*math.Abs(p.Mean(i))
	}
	linear := p.pull(gradient)[0]
	switch {
	case slices.Equal(diagonal, []float64{0}):
		return polytope([]constraint{p.constrain(linear, interval{everything.lower, f.c})})
	case p.Rank == 0 || !numeric.Finite(c) || !slices.ContainsFunc(f.coordinates, func(i int) bool { return p.Sigma(i) > 0 }):
		return constant(c >= 0)
	}
	slope := make([]float64, p.Rank)
	if linear.sigma > 0 {
		floats.ScaleTo(slope, linear.sigma/linear.length/p.zoom, linear.row)
	}
	form := &pb.Quadratic{Bound: c}
	var directions forms
	switch {
	case len(diagonal) == 1 && p.Isotropic() && n == p.Dim:
		// It needs at most one coordinate and the length of the rest.
		if form.Radial = diagonal[0] * p.Sigma(0) * p.Sigma(0); linear.sigma > 0 {
			directions, form.Squares, form.Slopes = along(linear.direction), []float64{0}, []float64{linear.sigma / p.zoom}
		}
	case diagonal == nil || !p.Independent():
		directions = p.diagonalise(f, slope, form)
	default:
		var axes []uint32
		for k, i := range f.coordinates {
			if axis := p.Axis(i); axis >= 0 && (entry(diagonal, k) != 0 || slope[axis] != 0) {
				axes, form.Slopes = append(axes, uint32(axis)), append(form.Slopes, slope[axis])
				form.Squares = append(form.Squares, entry(diagonal, k)*p.Sigma(i)*p.Sigma(i))
			}
		}
		directions = onAxes(axes)
	}
	return p.quadratic(directions, form, size)
}

// diagonalise fills in a form's squares and slopes, and returns their directions.
func (p *planner) diagonalise(f quadric, slope []float64, form *pb.Quadratic) forms {
	s := p.spectrum(f)
	if s == nil {
		return forms{}
	}
	form.Squares, form.Slopes = floats.ScaleTo(slices.Clone(s.values), 1/p.zoom/p.zoom, s.values), make([]float64, len(s.values))
	length := directionOf(slope).length
	if length == 0 {
		return s.vectors
	}
	vectors := p.dense(s.vectors)
	for i, v := range vectors {
		form.Slopes[i] = floats.Dot(v.row, slope)
		floats.AddScaled(slope, -form.Slopes[i], v.row)
	}
	flat := directionOf(slope)
	if flat.length <= 100*negligibleEigenvalue*length {
		return s.vectors
	}
	form.Squares, form.Slopes = append(form.Squares, 0), append(form.Slopes, flat.length)
	return along(append(slices.Clone(vectors), flat)...)
}

// quadratic is Σ (squares·y² + slopes·y) + radial·|z|² ≤ bound, where rounding has moved the bound in proportion to size.
// It notices a ball and a set that is empty or everything, and scales any other into the range of float32.
func (p *planner) quadratic(directions forms, q *pb.Quadratic, size float64) *region {
	rising, falling, least := q.Radial > 0, q.Radial < 0, 0.0
	for i, square := range q.Squares {
		rising, falling = rising || square+q.Radial > 0, falling || square+q.Radial < 0
		if q.Slopes[i] != 0 {
			least -= q.Slopes[i] * q.Slopes[i] / (4 * math.Abs(square+q.Radial))
		}
	}
	if falling && !rising { // the outside of a convex set
		floats.Scale(-1, q.Squares)
		floats.Scale(-1, q.Slopes)
		q.Radial, q.Bound = -q.Radial, -q.Bound
		return p.quadratic(directions, q, size).not()
	}
	largest := max(floats.Norm(q.Squares, math.Inf(1)), floats.Norm(q.Slopes, math.Inf(1)), q.Radial)
	p.require(largest == 0 || 0x1p-52*size <= 1e-7*max(largest, math.Abs(q.Bound)), "",
		"its terms cancel at the Gaussian's mean beyond what double precision resolves; shift the coordinates")
	blurred := false
	if !falling && numeric.Finite(least) {
		blur := 0x1p-51 * (size - least)
		if q.Bound+blur <= least {
			return constant(largest == 0 && q.Bound >= 0)
		}
		blurred, q.Bound = blur > 1e3*maxBlur*(q.Bound-least), max(q.Bound, least+blur)
	}
	switch {
	case largest == 0:
		return constant(true)
	case directions.count == 0:
		return normBall(p.Rank, 2, math.Sqrt(q.Bound/q.Radial))
	}
	_, exponent := math.Frexp(largest)
	scale := math.Ldexp(1, -exponent)
	floats.Scale(scale, q.Squares)
	floats.Scale(scale, q.Slopes)
	q.Radial, q.Bound = scale*q.Radial, scale*(q.Bound-q.Radial*float64(p.Rank))
	return &region{shape: &pb.Shape{Kind: &pb.Shape_Quadratic{Quadratic: q}}, forms: directions, blurred: blurred}
}
