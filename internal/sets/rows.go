package sets

import (
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Rows returns all of a tile's rows: the coordinates and then the projections. A linear combination of the
// columns is a point again, with no need to Project.
func (t *Tile) Rows() []float32 { return t.values }

// RowsOf tells which of the Rows hold the projections on some of the scene's directions.
func (l *Labeller) RowsOf(d *pb.Directions) (first, end int) {
	if d.Kind != nil {
		first = l.projections[findProjection(l.projections, d)].firstRow
	}
	return first, first + int(d.Count)
}

// Membership returns the function that gives the mask of the points in one set of the scene, or in a part of one.
func (t *Tile) Membership(shape *pb.Shape) func() (uint64, error) {
	decide, masks := t.decider(shape), make([]uint64, 2)
	return func() (uint64, error) {
		err := decide(masks)
		return masks[Inside], err
	}
}

// DirectionsOf returns the directions that a shape reads itself, or nil.
func DirectionsOf(shape *pb.Shape) *pb.Directions { return directionsOf(shape) }

// Bounds returns the interval of one of the facets' projections.
func Bounds(f *pb.Facets, i int) (lower, upper float64) {
	r := intervalAt(f.Lower, f.Upper, i)
	return r.lower, r.upper
}

// Leaves lists the parts of a shape that have no parts themselves.
func Leaves(shape *pb.Shape) []*pb.Shape {
	var leaves []*pb.Shape
	walk(shape, func(part *pb.Shape) {
		if len(Parts(part)) == 0 {
			leaves = append(leaves, part)
		}
	})
	return leaves
}

// Independent tells whether the facets' projections plainly are.
func Independent(f *pb.Facets) bool { return independent(f.Normals) }
