package sets

import (
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/kernel"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// HasLines tells whether every line through the origin plainly meets the shape in one interval, or not at all.
func HasLines(shape *pb.Shape) bool {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Facets:
		return !kind.Facets.Parity
	case *pb.Shape_NormBall:
		return true
	case *pb.Shape_Quadratic:
		return slices.Min(kind.Quadratic.Squares) >= 0
	case *pb.Shape_Intersection:
		return !slices.ContainsFunc(Parts(shape), func(part *pb.Shape) bool { return !HasLines(part) })
	}
	return false
}

// clipper narrows each point's interval.
type clipper func(low, high []float32)

// Lines takes a shape of the scene, or a part of one, that HasLines. For each point z it finds the s for which s·z
// is inside: those from low to high. Either may be infinite, and there are none unless low < high.
func (t *Tile) Lines(shape *pb.Shape, low, high []float32) {
	if t.clippers == nil {
		t.clippers = map[*pb.Shape]clipper{}
	}
	if t.clippers[shape] == nil {
		t.clippers[shape] = t.clipper(shape)
	}
	kernel.Spread(low, unbounded)
	kernel.Spread(high, []float32{-unbounded[0]})
	t.clippers[shape](low, high)
}

func (t *Tile) clipper(shape *pb.Shape) clipper {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Facets:
		rows := t.Projections(kind.Facets.Normals)
		lower, upper := boundsOf(kind.Facets)
		return func(low, high []float32) { kernel.ClipLines(low, high, rows, lower, upper) }
	case *pb.Shape_NormBall:
		return t.ballClipper(kind.NormBall)
	case *pb.Shape_Quadratic:
		return t.quadraticClipper(kind.Quadratic)
	}
	var parts []clipper
	for _, part := range Parts(shape) {
		parts = append(parts, t.clipper(part))
	}
	return func(low, high []float32) {
		for _, clip := range parts {
			clip(low, high)
		}
	}
}

func (t *Tile) ballClipper(ball *pb.NormBall) clipper {
	norms, minusOne, one := t.relativeNorms(ball), []float32{-1}, []float32{1}
	return func(low, high []float32) { kernel.ClipLines(low, high, norms(), minusOne, one) }
}

// relativeNorms returns the function that gives each point's norm over the ball's radius.
func (t *Tile) relativeNorms(ball *pb.NormBall) func() []float32 {
	if ball.P > 4 {
		return t.steepNorms(ball)
	}
	// Summed without centring, a point far inside keeps its digits.
	norms, sum := make([]float32, TileWidth), t.SquaredLength(0)
	if ball.P != 2 {
		sum = t.normSum(ball, 0)
	}
	scale := float32(1 / normTotal(ball))
	return func() []float32 {
		kernel.Mix(norms, sum(), t.Excess, scale, 0)
		if ball.P == 2 {
			kernel.Apply(kernel.OpAbs, norms, norms)
			kernel.Apply(kernel.OpSqrt, norms, norms)
		} else if ball.P != 1 {
			kernel.AbsPow(norms, float32(1/ball.P), 0)
		}
		return norms
	}
}

// steepNorms divides each point by its largest coordinate, since high powers leave the range of float32 near the boundary.
func (t *Tile) steepNorms(ball *pb.NormBall) func() []float32 {
	norms, largest, row := make([]float32, TileWidth), make([]float32, TileWidth), make([]float32, TileWidth)
	terms, inverses := make([]float32, sumRows*TileWidth), make([]float32, min(sumRows*TileWidth, len(t.Coordinates)))
	least, ones := []float32{1e-30}, slices.Repeat([]float32{1}, TileWidth)
	return func() []float32 {
		kernel.Spread(largest, least)
		for rows := range slices.Chunk(t.Coordinates, len(terms)) {
			kernel.Apply(kernel.OpAbs, terms[:len(rows)], rows)
			kernel.FoldRows(kernel.OpMax, row, terms[:len(rows)])
			kernel.Combine(kernel.OpMax, largest, largest, row)
		}
		kernel.Combine(kernel.OpDivide, inverses[:TileWidth], ones, largest)
		for filled := TileWidth; filled < len(inverses); {
			filled += copy(inverses[filled:], inverses[:filled])
		}
		clear(norms)
		for rows := range slices.Chunk(t.Coordinates, len(terms)) {
			terms := terms[:len(rows)]
			kernel.Combine(kernel.OpMultiply, terms, rows, inverses)
			kernel.AbsPow(terms, float32(ball.P), 0)
			kernel.AddAbsRows(norms, terms, 0)
		}
		kernel.AbsPow(norms, float32(1/ball.P), 0)
		kernel.Combine(kernel.OpMultiply, norms, norms, largest)
		kernel.Mix(norms, norms, ones, float32(min(1/ball.Radius, 1e30)), 0)
		return norms
	}
}

func (t *Tile) quadraticClipper(q *pb.Quadratic) clipper {
	none := make([]float64, len(q.Squares))
	bend := t.quadraticExcess(&pb.Quadratic{Directions: q.Directions, Squares: q.Squares, Slopes: none, Radial: q.Radial})
	slope := t.quadraticExcess(&pb.Quadratic{Directions: q.Directions, Squares: none, Slopes: q.Slopes})
	centre := float64(q.Radial * float64(t.scene.Dim))
	return func(low, high []float32) {
		bends, slopes, c := bend(), slope(), q.Bound+centre
		for i := range TileWidth {
			// The roots of a·s² + b·s − c, in the form that does not cancel.
			a, b := max(float64(bends[i])+centre, 1e-200), float64(slopes[i])
			from, to := float32(0), float32(0)
			if discriminant := float64(b*b) + float64(4*a*c); discriminant > 0 {
				far := -(b + math.Copysign(math.Sqrt(discriminant), b)) / 2
				from, to = float32(far/a), float32(-c/far)
			}
			low[i], high[i] = max(low[i], min(from, to)), min(high[i], max(from, to))
		}
	}
}
