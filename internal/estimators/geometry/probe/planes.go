package probe

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Planes are curves u·cos θ + v·sin θ in the plane of each x and z. On a Gaussian curve, u and v are x and z.
// On a circle they are orthogonal, and as long as its radius.
type Planes struct {
	*bundle
	// Usable has a bit for each current plane. A circle is left out if x and z are too near parallel for float32,
	// which is independent of their plane.
	Usable uint64

	// onArcs, if set, sees what single facets cut.
	onArcs func(starts, lengths []uint32)

	shifts  int
	radius  float32
	frame   kernel.Frame
	arcs    kernel.ArcList
	cutters []cutter
	// repeats is 2 for a symmetric shape, whose cuts describe half of each curve.
	repeats []int
}

// cutList holds, for each of the current planes, the parts of its curve that are outside a set.
type cutList [Width]spanList

// cutter returns a shape's cuts, which are valid until its next call.
type cutter func() *cutList

// HasArcs tells whether the places where curves cross the shape's boundary can be found exactly.
func HasArcs(shape *pb.Shape) bool {
	return !slices.ContainsFunc(sets.Leaves(shape), func(leaf *pb.Shape) bool {
		return leaf.GetFacets() == nil && leaf.GetQuadratic() == nil && leaf.GetNormBall().GetP() != 2
	})
}

// NewPlanes allocates one thread's circles of a radius, or its Gaussian curves if that is 0.
// For circles the scene must be OnSphere.
func NewPlanes(space Space, shifts int, radius float64) *Planes {
	p := &Planes{bundle: newBundle(space, radius > 0), Usable: math.MaxUint64, shifts: shifts, radius: float32(radius)}
	kernel.Spread(p.frame[:], []float32{1, 0, 1})
	p.cutters, p.repeats = make([]cutter, len(space.Shapes)), make([]int, len(space.Shapes))
	for i, shape := range space.Shapes {
		if HasArcs(shape) {
			if p.repeats[i] = 1; sets.Symmetric(shape) {
				p.repeats[i] = 2
			}
			p.cutters[i] = p.cutter(shape, p.repeats[i] == 2)
		}
	}
	return p
}

// All moves through the planes of the last Draw, Width at a time.
func (p *Planes) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for shift := 1; shift <= p.shifts; shift++ {
			if p.pair(shift); p.radius > 0 {
				p.orthonormalise()
			}
			if !yield(shift) {
				return
			}
		}
	}
}

func (p *Planes) orthonormalise() {
	const leastSineSquared = 0.01
	p.Usable = 0
	for c, dot := range p.dots {
		xx, zz := p.squares[c], p.squares[c+p.shift]
		along := dot / xx
		var a, b, across float32
		if square := zz - float32(along*dot); square > leastSineSquared*zz {
			p.Usable |= 1 << c
			a, across = p.radius/sqrt(xx), p.radius/sqrt(square)
			b = -along * across
		}
		p.frame[c], p.frame[Width+c], p.frame[2*Width+c] = a, b, across
	}
}

// Densities writes the share of each current curve that is in a shape that HasArcs.
func (p *Planes) Densities(shape int, densities *[Width]float64) {
	for c, outside := range p.cutters[shape]() {
		densities[c] = float64(turn-outside.length()) / turn
	}
}

// seam is the widest gap that rounding can open between two parts that share a boundary.
const seam = turn >> 21

func (p *Planes) cutter(shape *pb.Shape, folded bool) cutter {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Facets:
		return p.facetCutter(kind.Facets, folded)
	case *pb.Shape_NormBall:
		bound := float64(kind.NormBall.Radius*kind.NormBall.Radius) - float64(p.Dim)
		return p.quadricCutter(&pb.Quadratic{Directions: &pb.Directions{}, Radial: 1, Bound: bound}, folded)
	case *pb.Shape_Quadratic:
		return p.quadricCutter(kind.Quadratic, folded)
	case *pb.Shape_Complement:
		inner, cuts := p.cutter(kind.Complement, folded), new(cutList)
		return func() *cutList {
			for c, spans := range inner() {
				cuts[c] = spans.gaps(cuts[c])
			}
			return cuts
		}
	}
	var parts []cutter
	for _, part := range sets.Parts(shape) {
		parts = append(parts, p.cutter(part, folded))
	}
	return func() *cutList {
		cuts := parts[0]()
		for _, part := range parts[1:] {
			for c, spans := range part() {
				cuts[c] = append(cuts[c], spans...)
			}
		}
		for c, spans := range cuts {
			cuts[c] = slices.DeleteFunc(spans.union(seam), func(s span) bool { return s.end()-s.start() <= seam })
		}
		return cuts
	}
}

func (c *cutList) reset() {
	for i := range c {
		c[i] = c[i][:0]
	}
}

func (p *Planes) facetCutter(f *pb.Facets, folded bool) cutter {
	const unreachable, manyArcs = 1e18, 64
	ring, cuts := p.ringOf(f.Normals), new(cutList)
	// The curve is cut where y > above or −y > below, so it must come further out than the nearer of them.
	above, below, reaches := make([]float32, ring.Rows()), make([]float32, ring.Rows()), make([]float32, ring.Rows())
	for i := range reaches {
		lower, upper := sets.Bounds(f, i)
		above[i], below[i] = float32(min(max(upper, -unreachable), unreachable)), float32(min(max(-lower, -unreachable), unreachable))
		if reaches[i] = min(above[i], below[i]); folded {
			below[i] = unreachable
		}
		if reaches[i] > 0 {
			reaches[i] *= reaches[i]
		} else {
			reaches[i] = -1
		}
	}
	flush := func() {
		starts, lengths, planes := p.arcs.Solve(folded)
		for i, c := range planes {
			// Joining them now and then bounds the memory where most facets cut.
			if cuts[c] = cuts[c].withArc(starts[i], lengths[i]); len(cuts[c]) == manyArcs && !f.Parity {
				cuts[c] = cuts[c].union(0)
			}
		}
		if p.onArcs != nil {
			p.onArcs(starts, lengths)
		}
	}
	masks := make([]uint64, ring.Rows())
	var ends []uint32
	return func() *cutList {
		cuts.reset()
		ring.Cuts(masks, reaches, &p.frame, p.shift)
		for row, mask := range masks {
			for ; mask != 0; mask &= mask - 1 {
				c := bits.TrailingZeros64(mask)
				x, z := ring.Pair(row, c, p.shift)
				u, v := p.frame.Turn(c, x, z)
				if above[row] < unreachable && p.arcs.Add(u, v, above[row], uint32(c)) {
					flush()
				}
				if below[row] < unreachable && p.arcs.Add(-u, -v, below[row], uint32(c)) {
					flush()
				}
			}
		}
		flush()
		for c, spans := range cuts {
			if f.Parity {
				cuts[c], ends = spans.odd(ends)
			} else {
				cuts[c] = spans.union(0)
			}
		}
		return cuts
	}
}

// Grid returns the function that tests a shape at equally spaced angles of the current Gaussian curves.
// It writes a mask for each angle, of the curves that are inside there.
func (p *Planes) Grid(shape, points int) func(masks []uint64) error {
	if p.cutters[shape] != nil {
		return func(masks []uint64) error {
			p.paint(shape, masks[:points])
			return nil
		}
	}
	sines, cosines := make([]float32, kernel.RoundUp(points, Width)), make([]float32, kernel.RoundUp(points, Width))
	for i := range sines {
		sines[i] = (float32(i) + 0.5) / float32(points)
	}
	kernel.SinCos(sines, cosines, sines)
	return combined(p.Shapes[shape], func(leaf *pb.Shape) test {
		place, inside, cos, sin := p.placer(leaf), p.point.Membership(leaf), new(columns), new(columns)
		return func(masks []uint64) (err error) {
			for i := 0; i < points && err == nil; i++ {
				kernel.Spread(cos[:], cosines[i:i+1])
				kernel.Spread(sin[:], sines[i:i+1])
				place(cos, sin)
				masks[i], err = inside()
			}
			return err
		}
	})
}

// paint takes an even number of masks.
func (p *Planes) paint(shape int, masks []uint64) {
	cuts, period := p.cutters[shape](), masks[:len(masks)/p.repeats[shape]]
	clear(period)
	for c, spans := range cuts {
		for _, s := range spans {
			for _, end := range [...]uint32{s.start(), s.end()} {
				if next := (uint64(end)*uint64(len(period)) + turn/2) / turn; next < uint64(len(period)) {
					period[next] ^= 1 << c
				}
			}
		}
	}
	inside := uint64(math.MaxUint64)
	for i, changes := range period {
		inside ^= changes
		period[i] = inside
	}
	copy(masks[len(period):], period)
}

// Changes counts the pairs of a grid's points that are a lag apart and on different sides.
func Changes(masks []uint64, lag int) (count int) {
	rest := len(masks) - lag
	for i, mask := range masks[lag:] {
		count += bits.OnesCount64(mask ^ masks[i])
	}
	for i, mask := range masks[:lag] {
		count += bits.OnesCount64(mask ^ masks[rest+i])
	}
	return count
}
