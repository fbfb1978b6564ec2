package sets

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/proto"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// placement is a choice of coordinates for a scene: the first axes of z, then some picked ones, then oblique vectors.
type placement struct {
	first   int
	picked  []uint32
	oblique []direction       // Gram–Schmidt turns them into the basis
	random  *pb.RandomNormals // or else all are the basis of these normals
	rank    int

	rows  map[*region][][]float64 // the coordinates of each region's forms, where those are not axes
	scene *pb.Scene
}

// Scene plans the sets in their joint span.
func (s *Subject) Scene() (*pb.Scene, error) {
	if err := s.build(); err != nil {
		return nil, err
	}
	if s.placed == nil {
		s.placed = s.planner.place(s.regions)
	}
	if s.planner.err != nil {
		return nil, s.planner.err
	}
	s.placed.scene.Roster = s.Roster
	return s.placed.scene, nil
}

// Alone returns the subject that has only one of the sets.
func (s *Subject) Alone(set int) (*Subject, error) {
	if err := s.build(); err != nil {
		return nil, err
	}
	roster := &pb.Roster{Names: []string{""}, SameAsBaseline: []bool{false}}
	return &Subject{Roster: roster, spec: s.spec, planner: s.planner, regions: s.regions[set : set+1]}, nil
}

func (p *planner) place(regions []*region) *placement {
	var leaves []*region
	radial, constants := false, false
	for _, r := range regions {
		r.leaves(func(leaf *region) {
			radial = radial || leaf.shape.GetNormBall() != nil || leaf.shape.GetQuadratic().GetRadial() != 0
			if Constant(leaf.shape) {
				constants = true
			} else if leaf.count > 0 && !slices.Contains(leaves, leaf) {
				leaves = append(leaves, leaf)
			}
		})
	}
	placed := &placement{rows: map[*region][][]float64{}}
	switch {
	case len(leaves) == 0:
		if constants { // they read a coordinate, whichever it is
			placed.first, placed.rank = 1, 1
		}
	case slices.ContainsFunc(leaves, func(leaf *region) bool { return leaf.random == nil || leaf.random.Seed != leaves[0].random.Seed }):
		if placed.span(p, leaves); p.err != nil {
			return nil
		}
	default:
		placed.random = leaves[0].random
		for _, leaf := range leaves {
			placed.rank = max(placed.rank, min(leaf.count, p.Dim))
		}
	}
	placed.scene = &pb.Scene{Dim: uint64(p.dim()), Rank: uint64(placed.rank), Radial: radial && placed.rank < p.dim()}
	for _, r := range regions {
		placed.scene.Shapes = append(placed.scene.Shapes, placed.shape(r))
	}
	placed.rows = nil
	return placed
}

// span keeps the axes that the leaves read, and adds a basis for what their other forms have beyond those.
func (pl *placement) span(p *planner, leaves []*region) {
	var vectors []direction
	for _, leaf := range leaves {
		switch {
		case !leaf.aligned():
			vectors = append(vectors, p.dense(leaf.forms)...)
		case leaf.axes == nil:
			pl.first = max(pl.first, leaf.count)
		default:
			pl.picked = append(pl.picked, leaf.axes...)
		}
	}
	slices.Sort(pl.picked)
	pl.picked = slices.DeleteFunc(slices.Compact(pl.picked), func(axis uint32) bool { return int(axis) < pl.first })
	if pl.rank = pl.first + len(pl.picked); len(vectors) == 0 || p.err != nil {
		return
	}
	rows := pl.reduce(vectors)
	if rows == nil {
		pl.first, pl.picked, pl.rank = p.dim(), nil, p.dim()
		for _, v := range vectors {
			rows = append(rows, v.unit())
		}
	}
	for _, leaf := range leaves {
		if !leaf.aligned() {
			pl.rows[leaf], rows = rows[:leaf.count], rows[leaf.count:]
		}
	}
}

func (d direction) unit() []float64 {
	return floats.ScaleTo(make([]float64, len(d.row)), 1/d.length, d.row)
}

// axis is the axis of z that one of the scene's first coordinates follows.
func (pl *placement) axis(coordinate int) int {
	if coordinate < pl.first {
		return coordinate
	}
	return int(pl.picked[coordinate-pl.first])
}

func (pl *placement) reduce(vectors []direction) [][]float64 {
	axes := pl.rank
	if axes == len(vectors[0].row) {
		return nil
	}
	rows, rests := make([][]float64, len(vectors)), slices.Clone(vectors)
	for i := 0; i < len(vectors) && axes > 0; i++ {
		rows[i], rests[i].row = make([]float64, axes), slices.Clone(vectors[i].row)
		for j := range axes {
			rows[i][j], rests[i].row[pl.axis(j)] = vectors[i].row[pl.axis(j)]/vectors[i].length, 0
		}
	}
	coordinates, pivots := reduce(rests)
	if coordinates == nil {
		return nil
	}
	for i := range rows {
		rows[i] = append(rows[i], coordinates[i]...)
	}
	for _, pivot := range pivots {
		pl.oblique = append(pl.oblique, rests[pivot])
	}
	pl.rank += len(pivots)
	return rows
}

func (pl *placement) shape(r *region) *pb.Shape {
	shape, parts := proto.CloneOf(r.shape), make([]*pb.Shape, len(r.parts))
	for i, part := range r.parts {
		parts[i] = pl.shape(part)
	}
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Complement:
		kind.Complement = parts[0]
	case *pb.Shape_Intersection:
		kind.Intersection.Shapes = parts
	case *pb.Shape_Cells:
		kind.Cells.Shapes = parts
	}
	if field := directionsField(shape); field != nil && !Constant(shape) {
		*field = pl.directions(r, shape.GetFacets())
	}
	return shape
}

// directions may reorder the facets, if there are any.
func (pl *placement) directions(r *region, facets *pb.Facets) *pb.Directions {
	d := &pb.Directions{Count: uint64(r.count)}
	var axes []uint32
	switch rows := pl.rows[r]; {
	case pl.random != nil && r.count > 1:
		d.Kind = &pb.Directions_Random{Random: r.random}
	case rows != nil:
		rows = trimmed(rows)
		if facets != nil {
			rows = shortestFirst(rows, facets)
		}
		if axes = axesOf(rows, facets != nil); axes == nil {
			d.Kind = &pb.Directions_Listed{Listed: listRows(rows)}
		}
	default:
		axes = slices.Clone(r.axes)
		for i, axis := range axes {
			if at, found := slices.BinarySearch(pl.picked, axis); found {
				axes[i] = uint32(pl.first + at)
			}
		}
	}
	if onAxes(axes).axes != nil {
		d.Kind = &pb.Directions_Picked{Picked: &pb.PickedAxes{Axes: axes}}
	}
	return d
}

// trimmed cuts off the ends of rows that are 0 but for rounding.
func trimmed(rows [][]float64) [][]float64 {
	short := make([][]float64, len(rows))
	for i, row := range rows {
		for len(row) > 0 && math.Abs(row[len(row)-1]) <= sameWithin/16 {
			row = row[:len(row)-1]
		}
		short[i] = row
	}
	return short
}

// shortestFirst orders facets so that their normals start with a triangle.
func shortestFirst(rows [][]float64, f *pb.Facets) [][]float64 {
	order := make([]int, len(rows))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(rows[a]), len(rows[b])) })
	f.Lower, f.Upper = permuted(f.Lower, order), permuted(f.Upper, order)
	return permuted(rows, order)
}

func permuted[T any](values []T, order []int) []T {
	if len(values) != len(order) {
		return values
	}
	result := make([]T, len(order))
	for i, from := range order {
		result[i] = values[from]
	}
	return result
}

// axesOf returns nil unless each row is a coordinate axis. With distinct, they must also increase.
func axesOf(rows [][]float64, distinct bool) []uint32 {
	axes := make([]uint32, len(rows))
	for i, row := range rows {
		last := len(row) - 1
		if last < 0 || row[last] < 0.5 || floats.Norm(row[:last], 2) > sameWithin || distinct && i > 0 && len(row) == len(rows[i-1]) {
			return nil
		}
		axes[i] = uint32(last)
	}
	return axes
}

func listRows(rows [][]float64) *pb.ListedNormals {
	rank := 1
	for _, row := range rows {
		rank = max(rank, len(row))
	}
	normals := &pb.ListedNormals{Rank: uint64(rank), Values: make([]float32, len(rows)*rank)}
	for i, row := range rows {
		for j, x := range row {
			if math.Abs(x) > 1e-14 { // so that equal normals stay equal
				normals.Values[i*rank+j] = float32(x)
			}
		}
	}
	return normals
}
