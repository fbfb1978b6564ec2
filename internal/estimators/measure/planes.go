package measure

import (
	"fmt"

	"github.com/mehler-mc/mehler/internal/estimators/measure/lattice"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// planeSeconds is the time to cut one plane and count its points.
func planeSeconds(cost sets.CutterCost) float64 {
	return cost.PlaneSeconds + cost.ArcsPerPlane*1.3e-9 + 1.2e-9
}

// planesCandidate takes facets or their complement. It grows the groups until their planes cost as much as their projections.
func planesCandidate(shape *pb.Shape) *candidate {
	inner, outside := sets.Uncomplemented(shape)
	design := &pb.PlanesDesign{Facets: inner.GetFacets(), Outside: outside, GroupSize: kernel.Lanes}
	for cost := sets.CostOfCutting(design.Facets); design.GroupSize < 128 && float64(design.GroupSize)*planeSeconds(cost) < 2*cost.VectorSeconds; {
		design.GroupSize *= 2
	}
	return newCandidate(&pb.MeasurePlan{Design: &pb.MeasurePlan_Planes{Planes: design}, Bias: sets.Bias(shape)}, 0)
}

// planeSampler suits many facets. Each pair of vectors in a group spans a curve of Gaussian points, from which a facet cuts
// an arc that its two projections give. The weight is the share of the curves' grid points that are in the set.
func planeSampler(design *pb.PlanesDesign) sampler {
	size, cost := int(design.GroupSize), sets.CostOfCutting(design.Facets)
	groups := max(1, kernel.NormalBatch/size)
	vectors, count := size*groups, groups*size*(size-1)/2
	return sampler{
		summary:     fmt.Sprintf("arcs that %d constraints cut from the planes of groups of %d vectors", design.Facets.Normals.Count, size),
		seconds:     float64(vectors)*cost.VectorSeconds + float64(count)*planeSeconds(cost),
		samples:     uint64(vectors),
		weights:     1,
		grain:       2 / float64(vectors),
		sharedBytes: cost.SharedBytes,
		threadBytes: 256<<10 + uint64(vectors)*cost.VectorBytes + uint64(4*kernel.Lanes*count),
		prepare: func(logScale float64) func() draw {
			cutter, grid := sets.NewCutter(design.Facets, size, groups), count*kernel.GridPoints
			// Half a step keeps the grid off the spanning vectors, which many planes share.
			offsets, share := [kernel.Lanes]uint32{kernel.Turn / kernel.GridPoints / 2}, kernel.PathExp(logScale)/float64(grid)
			return func() draw {
				planes, masks := cutter.NewPlanes(), make([]uint32, count*kernel.Lanes)
				paint := func(arcs kernel.Arcs) { kernel.Paint(masks, arcs, &offsets, design.Facets.Parity) }
				var flips [kernel.Lanes]uint32
				return func(points *lattice.Points, sums *sums) {
					clear(masks)
					planes.Draw(points.Stream, paint)
					hits := kernel.CountFlips(&flips, masks, masks)
					if !design.Outside {
						hits = grid - hits
					}
					sums.add(float64(float64(hits) * share))
				}
			}
		},
	}
}
