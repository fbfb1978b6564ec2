package geometry

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/estimators/geometry/spectrum"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// weakLearning learns a halfspace in one stage, and in the next scores it and the fixed hypotheses on random lines.
// Each line is tested at a radius below the median and at one above it.
type weakLearning struct{}

const (
	accuracyName, advantageName = "accuracy", "advantage"

	defaultExamples, maxExamples = 1 << 14, 1 << 40
	// maxLearnedSums bounds the coordinates times the sets, which the first stage's tally holds.
	maxLearnedSums = 1 << 15
)

// A set's quantities are the accuracies of these hypotheses.
const (
	fullIndex = iota
	medianBallIndex
	halfspaceIndex
	hypotheses
)

func (weakLearning) traits() method.Traits {
	job := func() *pb.JobSpec {
		return &pb.JobSpec{Estimator: &pb.JobSpec_WeakLearning{WeakLearning: &pb.WeakLearning{Examples: new(uint64(0))}}}
	}
	return method.Traits{
		Subjects: sets.Subjects, Estimates: []string{accuracyName, advantageName, estimate.Difference},
		Targets: []string{accuracyName, estimate.Difference}, Proofs: proofs(job, slabsProof()),
	}
}

func (weakLearning) normalize(spec *pb.JobSpec) error {
	if examples := spec.GetWeakLearning().GetExamples(); examples > maxExamples {
		return refusal.Field("examples", "may be at most %d, not %d", uint64(maxExamples), examples)
	}
	return nil
}

func (weakLearning) design(d *draft) error {
	testing := &pb.TestingDesign{MedianExcess: float32(squaredChiQuantile(d.Scene.Dim, 0.5) - float64(d.Scene.Dim))}
	given, sums := d.spec.GetWeakLearning().Examples, int(d.Scene.Rank)*len(d.Scene.Shapes)
	asked := d.spec.GetWeakLearning().GetExamples() > 0
	switch {
	case len(d.earlier) > 0 && d.earlier[len(d.earlier)-1].Plan.Preliminary:
		if err := addHalfspaces(d, testing, d.earlier[len(d.earlier)-1]); err != nil {
			return err
		}
	case asked && d.Averaged:
		return refusal.Field("weak_learning.examples", "no halfspace is learned for a set with instances; leave it out")
	case asked && sums > maxLearnedSums:
		return refusal.Field("weak_learning.examples", "halfspaces are learned for at most %d coordinates over all the sets, and here there are %d", maxLearnedSums, sums)
	case asked || given == nil && sums <= maxLearnedSums && !d.Averaged:
		return designTraining(d, orDefault(&given, defaultExamples))
	}
	cost, err := d.cost()
	if err != nil {
		return err
	}
	const radiiSeconds = 15e-9
	cost.DrawSeconds += radiiSeconds
	d.Design = &pb.GeometryPlan_Testing{Testing: testing}
	d.pairs(cost.Lines(cost.LineSeconds(4)))
	d.limitErrors(accuracyName, estimate.Difference, 2)
	d.plan.Summary = []string{fmt.Sprintf("a unit tests %d lines through %d vectors, at two radii each", probe.LineCount(int(d.Shifts)), probe.Width)}
	return nil
}

func designTraining(d *draft, examples uint64) error {
	cost, err := d.cost()
	tileSeconds := probe.Width * (cost.DrawSeconds + cost.LabelSeconds + float64(len(d.Scene.Shapes))*(2e-9+float64(d.Scene.Rank)*probe.EntrySeconds))
	tiles := (examples + probe.Width - 1) / probe.Width
	// Blocks of a power of two tiles divide the usual counts.
	perBlock := min(tiles, 1<<(bits.Len64(max(8, method.UnitsPerBlock(tileSeconds)))-1))
	d.Design = &pb.GeometryPlan_Training{Training: &pb.TrainingDesign{Tiles: uint32(perBlock)}}
	d.UnitsPerBlock, d.unitSamples, d.unitSeconds = 1, int(perBlock*probe.Width), float64(perBlock)*tileSeconds
	d.plan.Preliminary, d.plan.FixedBlocks = true, (tiles+perBlock-1)/perBlock
	d.plan.Summary = []string{fmt.Sprintf("learns a halfspace from %d examples", d.plan.FixedBlocks*uint64(d.unitSamples))}
	return err
}

// addHalfspaces adds to the scene each set's halfspace: its normal is the examples' mean of label × point, and it has
// the measure that they show.
func addHalfspaces(d *draft, testing *pb.TestingDesign, training method.Stage) error {
	trained, err := detailOf(training.Plan)
	if err != nil {
		return err
	}
	totals, err := weakLearning{}.layout(trained).Read(training.Tally)
	if err != nil {
		return err
	}
	// The sums are in the coordinates of the scene that they were taken in.
	d.Scene, testing.Examples = trained.Scene, totals.Units()*training.Plan.SamplesPerBlock
	rank, dropped := int(d.Scene.Rank), d.Scene.Dim-d.Scene.Rank
	// The learner does not know which coordinates matter. In the others its normal is Gaussian noise,
	// for which one more coordinate stands.
	noise := 0.0
	if dropped > 0 {
		noise = distuv.ChiSquared{K: float64(dropped), Src: rng.New(training.Plan.Seed, math.MaxUint64)}.Rand() / float64(testing.Examples)
		d.Scene.Rank++
	}
	for set := range d.Scene.Roster.Names {
		mean, normal := totals.Mean(set*(rank+1)), make([]float64, d.Scene.Rank)
		for i := range rank {
			normal[i] = -totals.Mean(set*(rank+1) + 1 + i)
		}
		if dropped > 0 {
			normal[rank] = math.Sqrt(noise * max(0, 1-mean*mean))
		}
		d.Scene.Shapes = append(d.Scene.Shapes, halfspace(normal, min(1, max(0, (1+mean)/2))))
	}
	return nil
}

func halfspace(normal []float64, measure float64) *pb.Shape {
	const far = 40
	if floats.Norm(normal, 2) == 0 {
		normal[0] = 1
	}
	listed, length := &pb.ListedNormals{Rank: uint64(len(normal))}, floats.Norm(normal, 2)
	for _, x := range normal {
		listed.Values = append(listed.Values, float32(x/length))
	}
	return &pb.Shape{Kind: &pb.Shape_Facets{Facets: &pb.Facets{
		Normals: &pb.Directions{Count: 1, Kind: &pb.Directions_Listed{Listed: listed}},
		Upper:   []float64{min(max(distuv.UnitNormal.Quantile(measure), -far), far)},
	}}}
}

func learningComparison(detail *pb.GeometryPlan) estimate.Comparison {
	return estimate.Comparison{Roster: detail.Scene.Roster, Quantities: hypotheses}
}

func (weakLearning) layout(detail *pb.GeometryPlan) tally.Layout {
	if detail.GetTraining() != nil {
		return tally.Layout{Values: len(detail.Scene.Shapes) * int(1+detail.Scene.Rank)}
	}
	return tally.Layout{Values: learningComparison(detail).Values()}
}

func (weakLearning) newUnit(detail *pb.GeometryPlan, space probe.Space) unit {
	if training := detail.GetTraining(); training != nil {
		return spectrum.NewChow(space, int(training.Tiles)).Draw
	}
	c, lines, radii := learningComparison(detail), probe.NewLines(space, int(detail.Shifts)), newMedianRadii(detail)
	count, learned := len(c.Roster.Names), detail.GetTesting().Examples > 0
	inside, guessed := make([]uint64, 4), make([]uint64, 4)
	return func(stream *rng.Stream, values []float64) error {
		lines.Draw(stream)
		radii.draw(stream)
		for range lines.All() {
			for set := range count {
				err := lines.Inside(set, radii.distances[:], inside)
				if err == nil && learned {
					err = lines.Inside(count+set, radii.distances[:], guessed)
				}
				if err != nil {
					return err
				}
				for i := range guessed {
					guessed[i] ^= ^inside[i]
				}
				near, far, own := hits(inside), hits(inside[2:]), values[c.Index(set, 0):]
				own[fullIndex] += float64(near + far)
				own[medianBallIndex] += float64(near + 2*probe.Width - far)
				own[halfspaceIndex] += indicator(learned) * float64(hits(guessed)+hits(guessed[2:]))
			}
		}
		finishUnit(c, values, 4*probe.LineCount(int(detail.Shifts)))
		return nil
	}
}

// medianRadii draws lengths of Gaussian points, and sorts them by their side of the median.
type medianRadii struct {
	// wanted is the least number of lengths on each side. Where a vector has one line, fresh lengths would cost the most.
	dim, wanted  int
	medianExcess float32
	excesses     kernel.Columns
	// distances has a row of lengths below the median, the same negated, and then two such rows above it.
	distances [4 * probe.Width]float32
}

func newMedianRadii(detail *pb.GeometryPlan) *medianRadii {
	return &medianRadii{dim: int(detail.Scene.Dim), wanted: min(1+16*int(detail.Shifts), probe.Width), medianExcess: detail.GetTesting().MedianExcess}
}

func (m *medianRadii) draw(stream *rng.Stream) {
	// Each side has a spare place, for what comes after it is full.
	var sides [2][probe.Width + 1]float32
	var filled [2]int
	for min(filled[0], filled[1]) < m.wanted {
		stream.CentredChiSquares(m.excesses[:], m.dim)
		for _, excess := range m.excesses {
			side := 0
			if excess > m.medianExcess {
				side = 1
			}
			sides[side][filled[side]] = max(0, excess+float32(m.dim))
			filled[side] = min(filled[side]+1, probe.Width)
		}
	}
	for side := range sides {
		rows := m.distances[2*side*probe.Width:]
		for c := 0; c < probe.Width; c += filled[side] {
			copy(rows[c:probe.Width], sides[side][:filled[side]])
		}
		kernel.Apply(kernel.OpSqrt, rows[:probe.Width], rows)
		kernel.Mix(rows[probe.Width:2*probe.Width], rows, rows, -1, 0)
	}
}

func (weakLearning) reporter(spec *pb.JobSpec, detail *pb.GeometryPlan) func(tally.Totals) method.Findings {
	accuracy := func(hypothesis string, index int, exact func(int, *pb.Shape) *float64) bounded {
		at := []*pb.Coordinate{estimate.Label("hypothesis", hypothesis)}
		return bounded{estimate.Quantity{Index: index, Name: accuracyName, Difference: estimate.Difference, At: at, Step: tileStep, Known: knownOf(detail, 2, exact)}, 0, 1}
	}
	unknown := func(int, *pb.Shape) *float64 { return nil }
	measure := func(_ int, shape *pb.Shape) *float64 { return sets.ExactMeasure(shape) }
	empty := accuracy("empty", fullIndex, measure)
	empty.Scale, empty.Shift = -1, 1
	quantities := []bounded{empty, accuracy("full", fullIndex, measure), accuracy("median_ball", medianBallIndex, unknown)}

	var findings method.Findings
	if examples := detail.GetTesting().GetExamples(); examples > 0 {
		quantities = append(quantities, accuracy("halfspace", halfspaceIndex, unknown))
		findings.Facts = []*pb.Fact{{Name: "examples", Numbers: []float64{float64(examples)}}}
	} else if spec.GetWeakLearning().Examples == nil && !detail.Averaged {
		findings.Notes = []string{fmt.Sprintf("no halfspace is learned, because the sets depend on more than %d coordinates in all", maxLearnedSums)}
	}
	for _, q := range slices.Clone(quantities[2:]) {
		q.Name, q.Difference, q.Shift, q.least, q.most = advantageName, "", -0.5, -0.5, 0.5
		quantities = append(quantities, q)
	}
	c := learningComparison(detail)
	return func(totals tally.Totals) method.Findings {
		return method.Findings{Estimates: reportAll(c, totals, quantities), Facts: findings.Facts, Notes: findings.Notes}
	}
}
