package probe

import (
	"iter"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Lines are the lines through the origin and w = x + z or x − z. With no shifts they are those through the vectors.
type Lines struct {
	*bundle
	// Lengths are those of w.
	Lengths columns

	shifts    int
	sign      float32
	tests     []test
	distances []float32
}

// LineCount is the number of lines in a tile.
func LineCount(shifts int) int { return Width * max(1, 2*shifts) }

// NewLines allocates one thread's lines.
func NewLines(space Space, shifts int) *Lines {
	l := &Lines{bundle: newBundle(space, true), shifts: shifts}
	for _, shape := range space.Shapes {
		l.tests = append(l.tests, combined(shape, l.leafTest))
	}
	return l
}

// All moves through the lines of the last Draw, Width at a time. It yields their shift and the sign of z.
func (l *Lines) All() iter.Seq2[int, float32] {
	return func(yield func(int, float32) bool) {
		for shift := min(1, l.shifts); shift <= l.shifts; shift++ {
			l.pair(shift)
			for _, l.sign = range []float32{1, -1}[:min(2, 1+shift)] {
				kernel.Combine(kernel.OpAdd, l.Lengths[:], l.squares[:], l.squares[shift:])
				kernel.Mix(l.Lengths[:], l.Lengths[:], l.dots[:], 1, 2*l.sign)
				kernel.Apply(kernel.OpSqrt, l.Lengths[:], l.Lengths[:])
				if !yield(shift, l.sign) {
					return
				}
			}
		}
	}
}

// Inside takes rows of signed distances along the current lines, and sets for each row the mask of the points
// that are in one of the scene's shapes. Ask about a shape on all the lines or on none.
func (l *Lines) Inside(shape int, distances []float32, masks []uint64) error {
	l.distances = distances
	return l.tests[shape](masks)
}

// interval writes the distances between which each line is inside a convex set.
type interval func(low, high *columns)

func (l *Lines) leafTest(leaf *pb.Shape) test {
	var find interval
	switch ball := leaf.GetNormBall(); {
	case ball.GetP() == 2:
		least, most := filled(-float32(ball.Radius)), filled(float32(ball.Radius))
		find = func(low, high *columns) { *low, *high = least, most }
	case surroundsOrigin(leaf.GetFacets()):
		find = l.gauge(leaf.GetFacets())
	case sets.HasLines(leaf):
		find = l.clipped(leaf)
	default:
		return l.membership(leaf)
	}
	var low, high columns
	return func(masks []uint64) error {
		find(&low, &high)
		kernel.Within(masks, l.distances, &low, &high)
		return nil
	}
}

// placeScaled returns the function that places the points factors·w.
func (l *Lines) placeScaled(leaf *pb.Shape) func(factors *columns) {
	place, signed := l.placer(leaf), new(columns)
	return func(factors *columns) {
		kernel.Mix(signed[:], factors[:], factors[:], l.sign, 0)
		place(factors, signed)
	}
}

func (l *Lines) membership(leaf *pb.Shape) test {
	place, inside, factors := l.placeScaled(leaf), l.point.Membership(leaf), new(columns)
	return func(masks []uint64) (err error) {
		for row := 0; row < len(masks) && err == nil; row++ {
			kernel.Combine(kernel.OpDivide, factors[:], l.distances[row*Width:], l.Lengths[:])
			place(factors)
			masks[row], err = inside()
		}
		return err
	}
}

func (l *Lines) clipped(leaf *pb.Shape) interval {
	place, factors, rescale := l.placeScaled(leaf), filled(1), func() {}
	if ball := leaf.GetNormBall(); ball.GetP() > 4 {
		// High powers overflow unless the point is near the boundary, so start from that of the enclosing cube.
		cube := l.gauge(&pb.Facets{Normals: &pb.Directions{Count: ball.Dim}, Lower: []float64{-ball.Radius}, Upper: []float64{ball.Radius}})
		unused := new(columns)
		rescale = func() {
			cube(unused, &factors)
			kernel.Combine(kernel.OpDivide, factors[:], factors[:], l.Lengths[:])
		}
	}
	lengths := new(columns)
	return func(low, high *columns) {
		rescale()
		place(&factors)
		l.point.Lines(leaf, low[:], high[:])
		kernel.Combine(kernel.OpMultiply, lengths[:], factors[:], l.Lengths[:])
		kernel.Combine(kernel.OpMultiply, low[:], low[:], lengths[:])
		kernel.Combine(kernel.OpMultiply, high[:], high[:], lengths[:])
	}
}

// surroundsOrigin tells whether the facets make a polyhedron that has the origin well inside.
func surroundsOrigin(f *pb.Facets) bool {
	const margin = 1e-12
	return f != nil && !f.Parity && len(f.Lower)+len(f.Upper) > 0 &&
		!slices.ContainsFunc(f.Lower, func(x float64) bool { return x > -margin }) &&
		!slices.ContainsFunc(f.Upper, func(x float64) bool { return x < margin })
}

// gauge finds the intervals from the extremes of each projection over its bound: the line leaves where one reaches 1.
// One pass serves x + z and x − z, and needs no division for each facet.
func (l *Lines) gauge(f *pb.Facets) interval {
	const tiny = 1e-30
	var start kernel.Extremes
	kernel.Spread(start[:], []float32{tiny, -tiny, tiny, -tiny})
	type side struct {
		ring     kernel.Ring
		scale    float32
		extremes kernel.Extremes
	}
	var sides []*side
	mirrored := sets.Symmetric(&pb.Shape{Kind: &pb.Shape_Facets{Facets: f}})
	for i, bounds := range [][]float64{f.Upper, f.Lower} {
		switch {
		case len(bounds) == 0 || i == 1 && mirrored:
		case len(bounds) == 1:
			sides = append(sides, &side{ring: l.ringOf(f.Normals), scale: float32(1 / bounds[0])})
		default:
			sides = append(sides, &side{ring: l.scaledRing(f.Normals, bounds), scale: 1})
		}
	}
	most, least, scaled := new(columns), new(columns), new(columns)
	return func(low, high *columns) {
		*most, *least = columns(start[:]), columns(start[Width:])
		for _, s := range sides {
			extremes := s.extremes[2*Width:]
			if l.sign > 0 {
				s.extremes, extremes = start, s.extremes[:2*Width]
				s.ring.Widen(&s.extremes, l.shift)
			}
			for row := range slices.Chunk(extremes, Width) {
				kernel.Mix(scaled[:], row, row, s.scale, 0)
				kernel.Combine(kernel.OpMax, most[:], most[:], scaled[:])
				kernel.Combine(kernel.OpMin, least[:], least[:], scaled[:])
			}
		}
		if mirrored {
			kernel.Apply(kernel.OpAbs, least[:], least[:])
			kernel.Combine(kernel.OpMax, most[:], most[:], least[:])
			kernel.Mix(least[:], most[:], most[:], -1, 0)
		}
		kernel.Combine(kernel.OpDivide, low[:], l.Lengths[:], least[:])
		kernel.Combine(kernel.OpDivide, high[:], l.Lengths[:], most[:])
	}
}

func (l *Lines) scaledRing(d *pb.Directions, bounds []float64) kernel.Ring {
	ring, rows, scales := kernel.NewRing(len(bounds)), l.Vectors.Projections(d), make([]float32, len(bounds))
	for i, bound := range bounds {
		scales[i] = float32(1 / bound)
	}
	l.afterDraw = append(l.afterDraw, func() { ring.Fill(rows, scales) })
	return ring
}

// Boundary returns the function that tells where the current lines leave a ball with p ≥ 1:
// how far from the origin, and the secant of the angle between the line and the boundary's normal.
func (l *Lines) Boundary(leaf *pb.Shape) func(distances, secants *columns) {
	ball, find, place := leaf.GetNormBall(), l.clipped(leaf), l.placeScaled(leaf)
	radius, factors, slopes := float32(ball.Radius), new(columns), filled(float32(math.Sqrt(float64(ball.Dim))))
	return func(distances, secants *columns) {
		find(factors, distances)
		kernel.Mix(secants[:], distances[:], distances[:], 1/radius, 0)
		if ball.P != 1 {
			// At the boundary point y, the norm's gradient has the entries (|y[i]|/radius)^(p−1).
			kernel.Combine(kernel.OpDivide, factors[:], secants[:], l.Lengths[:])
			place(factors)
			kernel.AbsPow(l.point.Coordinates, float32(2*(ball.P-1)), 0)
			clear(slopes[:])
			for run := range slices.Chunk(l.point.Coordinates, 256*Width) {
				kernel.AddAbsRows(slopes[:], run, 0)
			}
			kernel.Apply(kernel.OpSqrt, slopes[:], slopes[:])
		}
		kernel.Combine(kernel.OpMultiply, secants[:], secants[:], slopes[:])
	}
}
