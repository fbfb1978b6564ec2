package sets

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// sameDirections is proto.Equal, which is slow on long lists.
func sameDirections(a, b *pb.Directions) bool {
	if own, other := a.GetListed(), b.GetListed(); a != b && own != nil && other != nil {
		return a.Count == b.Count && own.Rank == other.Rank && slices.Equal(own.Values, other.Values)
	}
	return a == b || proto.Equal(a, b)
}

// eachDirections visits the places where a scene's shapes hold directions.
func eachDirections(scene *pb.Scene, visit func(field **pb.Directions)) {
	for _, shape := range scene.GetShapes() {
		walk(shape, func(shape *pb.Shape) {
			if field := directionsField(shape); field != nil {
				visit(field)
			}
		})
	}
}

// Pack makes a scene hold each list of normals once when it is encoded. Nothing may read its shapes until Unpack.
func Pack(scene *pb.Scene) {
	var lists []*pb.Directions
	eachDirections(scene, func(field **pb.Directions) {
		d := *field
		if first := slices.IndexFunc(lists, func(other *pb.Directions) bool { return sameDirections(d, other) }); first >= 0 {
			*field = &pb.Directions{Count: d.Count, Kind: &pb.Directions_SameAs{SameAs: uint32(first)}}
		} else if d.GetListed() != nil {
			lists = append(lists, d)
		}
	})
}

// Unpack undoes Pack.
func Unpack(scene *pb.Scene) {
	var lists []*pb.Directions
	eachDirections(scene, func(field **pb.Directions) {
		switch kind := (*field).GetKind().(type) {
		case *pb.Directions_Listed:
			lists = append(lists, *field)
		case *pb.Directions_SameAs:
			*field = lists[kind.SameAs]
		}
	})
}
