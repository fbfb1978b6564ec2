package stability

import (
	"fmt"
	"math"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maskSets is the number of vectors of masks that a plane needs: one lane for the first points, and one for each ρ.
func maskSets(detail *pb.StabilityPlan) int { return len(detail.Correlations)/kernel.Lanes + 1 }

// designPlanes chooses the group size k. A vector costs its projections, and k−1 planes share it. The variance
// for each vector falls like 1 + gain/(k−1), where the measured gain grows with the rank.
func designPlanes(detail *pb.StabilityPlan) design {
	const paintSeconds, countSeconds, unitSeconds = 1.3e-9, 1.2e-9, 200e-9
	const maxMaskBytes, maskBytes = 4 << 20, 4 * kernel.Lanes
	facets := detail.Shape.GetFacets()
	cost, rank, masks := sets.CostOfCutting(facets), float64(sets.Rank(facets.Normals)), maskSets(detail)
	planeSeconds := cost.PlaneSeconds + float64(masks)*(cost.ArcsPerPlane*paintSeconds+countSeconds)
	vectorSeconds := func(k int) float64 { return cost.VectorSeconds + float64(k-1)/2*planeSeconds }
	timeToPrecision := func(k int) float64 { return vectorSeconds(k) * (1 + 13*rank/(rank+70)/float64(k-1)) }

	size := kernel.Lanes
	for size < 128 && 2*size*size*masks*maskBytes <= maxMaskBytes && timeToPrecision(2*size) < timeToPrecision(size) {
		size *= 2
	}
	groups := max(1, kernel.NormalBatch/size)
	detail.Design = &pb.StabilityPlan_Planes{Planes: &pb.PlaneDesign{GroupSize: uint32(size), Groups: uint32(groups)}}

	vectors, planes := uint64(size*groups), uint64(groups*size*(size-1)/2)
	return design{
		vectors:     vectors,
		pairs:       planes * kernel.GridPoints,
		seconds:     unitSeconds + float64(vectors)*vectorSeconds(size),
		sharedBytes: cost.SharedBytes,
		threadBytes: 256<<10 + vectors*cost.VectorBytes + planes*uint64(masks)*maskBytes,
		summary: []string{
			fmt.Sprintf("normals: %d, of rank %d; facets that cut a plane: %.3g on average", facets.Normals.Count, sets.Rank(facets.Normals), cost.ArcsPerPlane),
			fmt.Sprintf("a unit has %d vectors in groups of %d: %d planes, with %d pairs on each", vectors, size, planes, kernel.GridPoints),
		},
	}
}

// gridOffsets places the grid of first points in the first lane, and in each later lane the same grid turned by one angle.
func gridOffsets(detail *pb.StabilityPlan) [][kernel.Lanes]uint32 {
	period := 2 * math.Pi
	if sets.Symmetric(detail.Shape) {
		period = math.Pi
	}
	// Half a step keeps the grid off the spanning vectors, which many planes share.
	const halfStep = kernel.Turn / kernel.GridPoints / 2
	offsets := make([][kernel.Lanes]uint32, maskSets(detail))
	offsets[0][0] = halfStep
	for i, c := range detail.Correlations {
		offsets[(i+1)/kernel.Lanes][(i+1)%kernel.Lanes] = halfStep + uint32(math.Round(c.Angle/period*kernel.Turn))
	}
	return offsets
}

func preparePlanes(detail *pb.StabilityPlan) func() unit {
	facets, offsets := detail.Shape.GetFacets(), gridOffsets(detail)
	cutter, parity := sets.NewCutter(facets, int(detail.GetPlanes().GetGroupSize()), int(detail.GetPlanes().GetGroups())), facets.Parity
	return func() unit {
		planes := cutter.NewPlanes()
		size := planes.Count() * kernel.Lanes
		masks := make([]uint32, len(offsets)*size)
		paint := func(arcs kernel.Arcs) {
			for i := range offsets {
				kernel.Paint(masks[i*size:], arcs, &offsets[i], parity)
			}
		}
		flips := make([]uint32, len(offsets)*kernel.Lanes)
		return func(stream *rng.Stream, counts []float64) {
			clear(masks)
			planes.Draw(stream, paint)
			outside := 0
			for i := range offsets {
				outside = kernel.CountFlips((*[kernel.Lanes]uint32)(flips[i*kernel.Lanes:]), masks[i*size:][:size], masks)
			}
			flips[0] = uint32(outside)
			for i := range counts {
				counts[i] = float64(flips[i])
			}
		}
	}
}
