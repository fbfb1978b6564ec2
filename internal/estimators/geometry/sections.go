package geometry

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// crossSection finds the density of a set on the spheres of random subspaces: exactly on a plane that has arcs
// and on a line, and otherwise from points.
type crossSection struct{}

const (
	meanName, varianceName, histogramName = "density_mean", "density_variance", "histogram"
	withinName, withinDifference          = "within", "within_difference"

	maxBins, maxPoints = 200, 1 << 20
	maxSectionBytes    = 1 << 30
	maxSectionSeconds  = 60
	// misjudged bounds the chance that a section's count falls beyond the margin on one side of a range's end.
	misjudged = 1e-3
)

func (crossSection) traits() method.Traits {
	job := func(subspace uint64) func() *pb.JobSpec {
		return func() *pb.JobSpec {
			section := &pb.CrossSection{SubspaceDim: &subspace, Within: []float64{0.2, 0.7}, Points: new(uint64(128))}
			return &pb.JobSpec{Estimator: &pb.JobSpec_CrossSection{CrossSection: section}}
		}
	}
	targets := []string{meanName, withinName, estimate.Difference, withinDifference}
	return method.Traits{
		Estimates: append(targets[:4:4], varianceName, histogramName), Targets: targets,
		Proofs: slices.Concat(proofs(job(2), slabsProof(), quadricProof()), proofs(job(3), slabsProof(), ballProof())),
	}
}

func orDefault[T any](field **T, value T) T {
	if *field == nil {
		*field = &value
	}
	return **field
}

func (crossSection) normalize(spec *pb.JobSpec) error {
	s := spec.GetCrossSection()
	subspace, bins, points := orDefault(&s.SubspaceDim, min(2, spec.GetDim())), orDefault(&s.Bins, 10), orDefault(&s.Points, 1024)
	switch {
	case subspace < 1 || subspace > spec.GetDim():
		return refusal.Field("subspace_dim", "%d is outside 1 to the dimension, %d", subspace, spec.GetDim())
	case bins > maxBins:
		return refusal.Field("bins", "may be at most %d, not %d", maxBins, bins)
	case points < 1 || points > maxPoints:
		return refusal.Field("points", "%d is outside 1 to %d", points, maxPoints)
	case len(s.Within) != 0 && len(s.Within) != 2:
		return refusal.Field("within", "needs two densities, the least and the most, and has %d", len(s.Within))
	case len(s.Within) == 2 && !(0 <= s.Within[0] && s.Within[0] <= s.Within[1] && s.Within[1] <= 1):
		return refusal.Field("within", "must rise from 0 or more to 1 or less, not from %v to %v", s.Within[0], s.Within[1])
	}
	*s.Points = uint64(kernel.RoundUp(int(points), probe.Width))
	return checkRadius("radius", orDefault(&s.Radius, math.Sqrt(float64(spec.GetDim()))))
}

func (crossSection) design(d *draft) error {
	s := d.spec.GetCrossSection()
	sections := &pb.SectionDesign{SubspaceDim: s.GetSubspaceDim(), Radius: s.GetRadius(), Bins: uint32(s.GetBins()), Within: s.Within}
	d.Design = &pb.GeometryPlan_Sections{Sections: sections}
	d.limitErrors(meanName, estimate.Difference, 1)
	for _, known := range sphereKnown(d.GeometryPlan, sections.Radius) {
		sections.Known = append(sections.Known, &pb.KnownDensity{Exact: known.Exact, Certain: known.Certain})
	}
	probe.OnSphere(d.Scene, sections.Radius)
	arcs := sections.SubspaceDim == 2 && !slices.ContainsFunc(d.Scene.Shapes, func(shape *pb.Shape) bool { return !probe.HasArcs(shape) })
	if arcs {
		probe.KeepSmallDim(d.Scene)
	}
	cost, err := d.cost()
	if err != nil {
		return err
	}
	if !arcs {
		return designSampledSections(d, cost, sections)
	}
	d.pairs(cost.Planes(cost.PlaneSeconds(sections.Radius/math.Sqrt(float64(d.Scene.Dim))) + 12e-9))
	d.unitSamples *= int(d.Shifts)
	d.plan.Summary = []string{fmt.Sprintf("a unit finds the arcs on %d planes through %d vectors", d.unitSamples, probe.Width)}
	return nil
}

func designSampledSections(d *draft, cost probe.Cost, s *pb.SectionDesign) error {
	if s.Points = uint32(d.spec.GetCrossSection().GetPoints()); s.SubspaceDim == 1 {
		s.Points = probe.Width
	}
	k := int(min(s.SubspaceDim, d.Scene.Rank))
	seconds, batch := cost.SectionSeconds(k, int(s.Points)), probe.SectionBatch(k)
	if d.plan.ThreadBytes = cost.SectionBytes(k, int(s.Points)); d.plan.ThreadBytes > maxSectionBytes || seconds > maxSectionSeconds {
		return refusal.Field("cross_section.subspace_dim", "a section of %d dimensions with %d points is too large for sets that depend on %d coordinates; lower either",
			s.SubspaceDim, s.Points, d.Scene.Rank)
	}
	s.Sections = uint32(batch * min(probe.MaxSections/batch, int(method.UnitsPerBlock(seconds*float64(batch)))))
	d.unitSamples, d.unitSeconds = int(s.Sections), float64(s.Sections)*seconds+float64(s.Points)*(float64(k)*1e-9+8e-9)
	for i := 0; sampled(s) && i < rangeCount(s); i++ {
		from, to := densityRange(s, i)
		s.Counts = append(s.Counts, countRange(from, to, int(s.Points)))
	}
	d.plan.Summary = []string{fmt.Sprintf("a unit has %d sections, with %d points on each", s.Sections, s.Points)}
	return nil
}

// sampled tells whether a section's density is itself an estimate.
func sampled(s *pb.SectionDesign) bool { return s.Points > 0 && s.SubspaceDim > 1 }

// rangeCount is the number of ranges of density: the bins, and then within.
func rangeCount(s *pb.SectionDesign) int { return int(s.Bins) + len(s.Within)/2 }

func densityRange(s *pb.SectionDesign, i int) (from, to float64) {
	if i == int(s.Bins) {
		return s.Within[0], s.Within[1]
	}
	return float64(i) / float64(s.Bins), float64(i+1) / float64(s.Bins)
}

// countRange puts a margin on each side of a range's ends. A density outside the range gives a sure count, and one
// inside it a count below or above the possible ones, each with probability at most misjudged.
func countRange(from, to float64, points int) *pb.CountRange {
	// usual returns the least count that a density gives, and the first beyond the most, but for that probability.
	usual := func(density float64) (first, end uint32) {
		if density == 0 || density == 1 {
			return uint32(density * float64(points)), uint32(density*float64(points)) + 1
		}
		cdf := distuv.Binomial{N: float64(points), P: density}.CDF
		least := sort.Search(points, func(count int) bool { return cdf(float64(count)) > misjudged })
		most := sort.Search(points, func(count int) bool { return cdf(float64(count)) >= 1-misjudged })
		return uint32(least), uint32(most) + 1
	}
	r := &pb.CountRange{}
	if r.PossibleFrom, r.SureFrom = usual(from); from == 0 {
		r.SureFrom = 0
	}
	if r.SureEnd, r.PossibleEnd = usual(to); to == 1 {
		r.SureEnd = r.PossibleEnd
	}
	return r
}

// A set's quantities are the mean density, its mean square, the share of the sections in each range, and then for
// each range of sampled densities the shares that are surely and possibly in it.
const (
	meanIndex = iota
	squareIndex
	firstRange
)

func marginIndex(s *pb.SectionDesign, i int) int { return firstRange + rangeCount(s) + 2*i }

func sectionComparison(detail *pb.GeometryPlan) estimate.Comparison {
	s := detail.GetSections()
	return estimate.Comparison{Roster: detail.Scene.Roster, Quantities: marginIndex(s, len(s.Counts))}
}

func (crossSection) layout(detail *pb.GeometryPlan) tally.Layout {
	c := sectionComparison(detail)
	layout := tally.Layout{Values: c.Values()}
	for set := range c.Roster.Names {
		layout.Products = append(layout.Products, [2]int{c.Index(set, meanIndex), c.Index(set, squareIndex)})
	}
	return layout
}

// addSection adds one section to a set's quantities.
func addSection(s *pb.SectionDesign, values []float64, density, square float64) {
	values[meanIndex] += density
	values[squareIndex] += square
	bins := int(s.Bins)
	if bins > 0 {
		values[firstRange+min(int(density*float64(bins)), bins-1)]++
	}
	if len(s.Within) > 0 {
		values[firstRange+bins] += indicator(density >= s.Within[0]) * indicator(density <= s.Within[1])
	}
}

func indicator(holds bool) float64 {
	one := 0
	if holds {
		one = 1
	}
	return float64(one)
}

func (crossSection) newUnit(detail *pb.GeometryPlan, space probe.Space) unit {
	s, c := detail.GetSections(), sectionComparison(detail)
	if s.Points > 0 {
		return sectionsByPoints(s, c, space)
	}
	planes, densities := probe.NewPlanes(space, int(detail.Shifts), s.Radius), new([probe.Width]float64)
	return func(stream *rng.Stream, values []float64) error {
		planes.Draw(stream)
		count := 0
		for range planes.All() {
			count += bits.OnesCount64(planes.Usable)
			for set := range space.Shapes {
				planes.Densities(set, densities)
				for left := planes.Usable; left != 0; left &= left - 1 {
					density := densities[bits.TrailingZeros64(left)]
					addSection(s, values[c.Index(set, 0):], density, float64(density*density))
				}
			}
		}
		finishUnit(c, values, count)
		return nil
	}
}

func sectionsByPoints(s *pb.SectionDesign, c estimate.Comparison, space probe.Space) unit {
	sections, points := probe.NewSections(space, s), float64(s.Points)
	return func(stream *rng.Stream, values []float64) error {
		err := sections.Draw(stream, func(set, inside int) {
			own, density := values[c.Index(set, 0):], float64(inside)/points
			square := float64(density * density)
			if sampled(s) { // the share of the pairs of distinct points has none of the inner noise in its mean
				square = density * float64(inside-1) / (points - 1)
			}
			addSection(s, own, density, square)
			for i, r := range s.Counts {
				count := uint32(inside)
				own[marginIndex(s, i)] += indicator(count >= r.SureFrom && count < r.SureEnd)
				own[marginIndex(s, i)+1] += indicator(count >= r.PossibleFrom && count < r.PossibleEnd)
			}
		})
		finishUnit(c, values, int(s.Sections))
		return err
	}
}
