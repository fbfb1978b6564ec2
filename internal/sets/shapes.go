package sets

import (
	"slices"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// directionsField points to where a shape holds its directions, or is nil.
func directionsField(shape *pb.Shape) **pb.Directions {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Facets:
		return &kind.Facets.Normals
	case *pb.Shape_Quadratic:
		return &kind.Quadratic.Directions
	case *pb.Shape_Formula:
		return &kind.Formula.Directions
	case *pb.Shape_Scores:
		return &kind.Scores.Directions
	case *pb.Shape_Oracle:
		return &kind.Oracle.Directions
	}
	return nil
}

func directionsOf(shape *pb.Shape) *pb.Directions {
	if field := directionsField(shape); field != nil {
		return *field
	}
	return nil
}

// Parts returns the shapes that a complement, an intersection or a list of cells is made of.
func Parts(shape *pb.Shape) []*pb.Shape {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Complement:
		return []*pb.Shape{kind.Complement}
	case *pb.Shape_Intersection:
		return kind.Intersection.Shapes
	}
	return shape.GetCells().GetShapes()
}

func walk(shape *pb.Shape, visit func(*pb.Shape)) {
	visit(shape)
	for _, part := range Parts(shape) {
		walk(part, visit)
	}
}

// Uncomplemented returns what a shape is the complement of, and true; or else the shape itself.
func Uncomplemented(shape *pb.Shape) (*pb.Shape, bool) {
	if inner := shape.GetComplement(); inner != nil {
		return inner, true
	}
	return shape, false
}

// Symmetric tells whether z and −z plainly always have the same label.
func Symmetric(shape *pb.Shape) bool {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Facets:
		return mirrored(kind.Facets)
	case *pb.Shape_NormBall:
		return true
	case *pb.Shape_Quadratic:
		return !slices.ContainsFunc(kind.Quadratic.Slopes, nonzero)
	}
	parts := Parts(shape)
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part *pb.Shape) bool { return !Symmetric(part) })
}

// Constant tells whether the shape is plainly empty or the whole space. ExactMeasure then tells which.
func Constant(shape *pb.Shape) bool {
	f := shape.GetFacets()
	r := intervalAt(f.GetLower(), f.GetUpper(), 0)
	return f != nil && (r.empty() || r.everything())
}

// IsPartition tells a partition from a set.
func IsPartition(shape *pb.Shape) bool {
	return shape.GetScores() != nil || shape.GetCells() != nil || shape.GetOracle().GetLabels() > 0
}

// The labels of a set. Those of a partition count from 0 here, and from 1 for users.
const (
	Outside = iota
	Inside
)

// Labels is the number of labels that a shape gives.
func Labels(shape *pb.Shape) int {
	switch kind := shape.Kind.(type) {
	case *pb.Shape_Scores:
		return len(kind.Scores.Scales)
	case *pb.Shape_Cells:
		return len(kind.Cells.Shapes) + 1
	case *pb.Shape_Oracle:
		return max(2, int(kind.Oracle.Labels))
	}
	return 2
}

// Rank is the number of leading coordinates that the directions lie in.
func Rank(d *pb.Directions) int {
	switch kind := d.Kind.(type) {
	case *pb.Directions_Listed:
		return int(kind.Listed.Rank)
	case *pb.Directions_Random:
		return int(min(d.Count, kind.Random.Dim))
	case *pb.Directions_Picked:
		return int(slices.Max(kind.Picked.Axes)) + 1
	}
	return int(d.Count)
}

// Faces counts the projections and the balls that a shape is made of.
func Faces(shape *pb.Shape) int {
	faces := 0
	walk(shape, func(shape *pb.Shape) {
		if Parts(shape) == nil {
			faces += max(1, int(directionsOf(shape).GetCount()))
		}
	})
	return faces
}
