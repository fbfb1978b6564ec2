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
func maskSets(detail *pb.StabilityPlan) int { return len(detail.Angles)/kernel.Lanes + 1 }

// designPlanes chooses the group size k. A vector costs its projections, and k−1 planes share it. The variance
// for each vector falls like 1 + gain/(k−1), where the measured gain grows with the rank.
func designPlanes(detail *pb.StabilityPlan, cost sets.PaintCost, comparisons int) design {
	const paintSeconds, countSeconds, unitSeconds = 1.3e-9, 1.2e-9, 200e-9
	const maxMaskBytes, maskBytes = 4 << 20, 4 * kernel.Lanes
	rank, grids := float64(detail.Scene.Rank), maskSets(detail)
	if detail.Scene.Radial {
		rank = max(rank, 8)
	}
	masks := grids * cost.Masks
	planeSeconds := cost.PlaneSeconds + 2*cost.PartnerSeconds + float64(grids)*(cost.ArcsPerPlane*paintSeconds+float64(comparisons+cost.Masks-1)*countSeconds)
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
		threadBytes: 256<<10 + vectors*cost.VectorBytes + planes*uint64(masks+grids)*maskBytes,
		summary: []string{
			fmt.Sprintf("coordinates that matter: %d; arcs cut from a plane: %.3g on average", detail.Scene.Rank, cost.ArcsPerPlane),
			fmt.Sprintf("a unit has %d vectors in groups of %d: %d planes, with %d pairs on each", vectors, size, planes, kernel.GridPoints),
		},
	}
}

// gridOffsets places the grid of first points in the first lane, and in each later lane the same grid turned by one angle.
func gridOffsets(detail *pb.StabilityPlan) [][kernel.Lanes]uint32 {
	period := 2 * math.Pi
	if sets.SymmetricScene(detail.Scene) {
		period = math.Pi
	}
	// Half a step keeps the grid off the spanning vectors, which many planes share.
	const halfStep = kernel.Turn / kernel.GridPoints / 2
	offsets := make([][kernel.Lanes]uint32, maskSets(detail))
	offsets[0][0] = halfStep
	for i, angle := range detail.Angles {
		offsets[(i+1)/kernel.Lanes][(i+1)%kernel.Lanes] = halfStep + uint32(math.Round(angle/period*kernel.Turn))
	}
	return offsets
}

// planes are the pairs on a canvas's grids.
type planes struct {
	canvas *sets.Canvas
	blank  []uint32
	lanes  []uint32
}

func preparePlanes(detail *pb.StabilityPlan) func() pairs {
	offsets := gridOffsets(detail)
	painter := sets.NewPainter(detail.Scene, int(detail.GetPlanes().GetGroupSize()), int(detail.GetPlanes().GetGroups()))
	return func() pairs {
		return &planes{canvas: painter.NewCanvas(offsets), lanes: make([]uint32, len(offsets)*kernel.Lanes)}
	}
}

func (p *planes) draw(stream *rng.Stream) error {
	p.canvas.Draw(stream)
	return nil
}

func (p *planes) masks(c cell) []uint32 {
	if c != everywhere {
		return p.canvas.Missing(c.shape, c.label)
	}
	if p.blank == nil {
		p.blank = p.canvas.NewMasks()
	}
	return p.blank
}

func (p *planes) compare(flips []float64, first, second cell) float64 {
	base, masks, missing := p.masks(first), p.masks(second), 0
	size := len(masks) / (len(p.lanes) / kernel.Lanes)
	for i := 0; i < len(p.lanes); i += kernel.Lanes {
		missing = kernel.CountFlips((*[kernel.Lanes]uint32)(p.lanes[i:]), masks[:size], base)
		masks = masks[size:]
	}
	for i := range flips {
		flips[i] = float64(p.lanes[1+i])
	}
	return float64(missing)
}
