package measure

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/mehler-mc/mehler/internal/estimators/measure/lattice"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// planeSeconds is the time to cut one plane and count its points.
func planeSeconds(cost sets.CutterCost) float64 {
	return cost.PlaneSeconds + cost.ArcsPerPlane*1.7e-9 + 1.2e-9
}

// planesCandidate takes facets or their complement, and the mean number of them that a point breaks, or +∞ if that is not known.
// It grows the groups until their planes cost as much as their projections.
func planesCandidate(shape *pb.Shape, meanBroken float64) *candidate {
	inner, outside := sets.Uncomplemented(shape)
	design := &pb.PlanesDesign{Facets: inner.GetFacets(), Outside: outside, GroupSize: kernel.Lanes}
	for cost := sets.CostOfCutting(design.Facets); design.GroupSize < 128 && float64(design.GroupSize)*planeSeconds(cost) < 4*cost.VectorSeconds; {
		design.GroupSize *= 2
	}
	c := &candidate{
		MeasurePlan: &pb.MeasurePlan{Design: &pb.MeasurePlan_Planes{Planes: design}, Bias: sets.Bias(shape)},
		sampler:     planeSampler(design),
	}
	// A draw can be dear, so one run both fits the control and serves as the pilot.
	c.setPilot(c.sampler.firstPilot())
	cut, stream := newPlaneCuts(design)(), rng.New(pilotSeed, 0)
	shares, broken := make([]float64, c.DrawsPerBlock), make([]float64, c.DrawsPerBlock)
	for i := range shares {
		shares[i], broken[i] = cut(stream)
	}
	if fitControl(design, shares, broken, meanBroken); design.Control != 0 {
		c.LogWeightBound = math.Inf(1)
		c.Bias += math.Abs(design.Control) * meanBroken * floatBias * (2 + math.Log(float64(design.Facets.Normals.Count)))
	}
	weights := &sums{}
	for i, share := range shares {
		weights.add(controlled(design, share, broken[i]))
	}
	c.observe(weights)
	return c
}

// fitControl regresses the share on the number of broken facets, unless the set is rare.
func fitControl(design *pb.PlanesDesign, shares, broken []float64, meanBroken float64) {
	const leastShare, mostBroken = 0.005, 100
	_, slope := stat.LinearRegression(broken, shares, nil, false)
	if meanBroken <= mostBroken && stat.Mean(shares, nil) > leastShare && math.Abs(slope) < 2 {
		design.Control, design.MeanBroken = slope, meanBroken
	}
}

func controlled(design *pb.PlanesDesign, share, broken float64) float64 {
	return math.FMA(design.Control, design.MeanBroken-broken, share)
}

func groupsOf(design *pb.PlanesDesign) int { return max(1, kernel.NormalBatch/int(design.GroupSize)) }

// planeSampler suits many facets. Each pair of vectors in a group spans a curve of Gaussian points, from which a facet cuts
// an arc that its two projections give. The weight is the share of the curves' grid points that are in the set.
// The arcs' total length has a known mean, and as a control it takes away most of the variance that the curves share.
func planeSampler(design *pb.PlanesDesign) sampler {
	size, cost := int(design.GroupSize), sets.CostOfCutting(design.Facets)
	vectors := size * groupsOf(design)
	planes := vectors * (size - 1) / 2
	return sampler{
		summary:     fmt.Sprintf("arcs that %d constraints cut from the planes of groups of %d vectors", design.Facets.Normals.Count, size),
		seconds:     float64(vectors)*cost.VectorSeconds + float64(planes)*planeSeconds(cost),
		samples:     uint64(vectors),
		weights:     1,
		grain:       2 / float64(vectors),
		sharedBytes: cost.SharedBytes,
		threadBytes: 256<<10 + uint64(vectors)*cost.VectorBytes + uint64(4*kernel.Lanes*planes),
		prepare: func(logScale float64) func() draw {
			newCut, scale := newPlaneCuts(design), kernel.PathExp(logScale)
			return func() draw {
				cut := newCut()
				return func(points *lattice.Points, sums *sums) {
					share, broken := cut(points.Stream)
					sums.add(float64(scale * controlled(design, share, broken)))
				}
			}
		},
	}
}

// planeCut draws some groups. It returns the share of their curves that is in the set, and the mean number of facets broken along them.
type planeCut func(*rng.Stream) (share, broken float64)

func newPlaneCuts(design *pb.PlanesDesign) func() planeCut {
	cutter := sets.NewCutter(design.Facets, int(design.GroupSize), groupsOf(design))
	// Half a step keeps the grid off the spanning vectors, which many planes share.
	offsets := [kernel.Lanes]uint32{kernel.Turn / kernel.GridPoints / 2}
	return func() planeCut {
		planes, length := cutter.NewPlanes(), uint64(0)
		masks, flips, grid := make([]uint32, planes.Count()*kernel.Lanes), new([kernel.Lanes]uint32), planes.Count()*kernel.GridPoints
		paint := func(arcs kernel.Arcs) {
			kernel.Paint(masks, arcs, &offsets, design.Facets.Parity)
			length += arcs.TotalLength()
		}
		return func(stream *rng.Stream) (share, broken float64) {
			clear(masks)
			length = 0
			planes.Draw(stream, paint)
			hits := kernel.CountFlips(flips, masks, masks)
			if !design.Outside {
				hits = grid - hits
			}
			return float64(hits) / float64(grid), float64(length) / (kernel.Turn * float64(planes.Count()))
		}
	}
}
