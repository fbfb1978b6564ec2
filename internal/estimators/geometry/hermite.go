package geometry

import (
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/estimators/geometry/spectrum"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/numeric"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// hermite averages the unbiased weights that package spectrum finds in each unit.
type hermite struct{}

const (
	weightName, coefficientName, coefficientDifference = "weight", "coefficient", "coefficient_difference"

	// maxVectorEntries bounds the dimension times the sets, if the level-1 vector is reported.
	maxVectorEntries = 4096
	// A weight is at most 1, and |f − g|² is 4 times the probability that they differ. A boundary that moves smoothly
	// changes each coefficient by a small multiple of that.
	weightBiases = 16
	// trustedWeights is fewer units than usual, because each is a long average.
	trustedWeights = 40
	// A unit that takes this long sums so many coefficients that it is nearly normal, and fewer still are enough.
	longUnitSeconds, trustedLongUnits = 0.02, 20
)

func (hermite) traits() method.Traits {
	job := func(level uint64) func() *pb.JobSpec {
		return func() *pb.JobSpec {
			return &pb.JobSpec{Estimator: &pb.JobSpec_Hermite{Hermite: &pb.Hermite{MaxLevel: &level, Vector: true}}}
		}
	}
	names := []string{weightName, coefficientName, estimate.Difference, coefficientDifference}
	return method.Traits{Subjects: sets.Subjects, Estimates: names, Targets: names, Proofs: proofs(job(2), slabsProof(), quadricProof(), ballProof())}
}

func (hermite) normalize(spec *pb.JobSpec) error {
	h := spec.GetHermite()
	if level := orDefault(&h.MaxLevel, 2); level > spectrum.MaxLevel {
		return refusal.Field("max_level", "may be at most %d, not %d", spectrum.MaxLevel, level)
	}
	if entries := int(spec.GetDim()) * max(1, len(spec.Sets)); h.Vector && entries > maxVectorEntries {
		return refusal.Field("vector", "would have %d entries over all the sets, and the most is %d", entries, maxVectorEntries)
	}
	return nil
}

func (hermite) design(d *draft) error {
	cost, err := d.cost()
	if err != nil {
		return err
	}
	choice, err := spectrum.Choose(d.Scene, cost, int(d.spec.GetHermite().GetMaxLevel()))
	if err != nil {
		return refusal.Within("hermite", err)
	}
	d.Design, d.Shifts = &pb.GeometryPlan_Hermite{Hermite: choice.HermiteDesign}, uint32(choice.Shifts)
	d.unitSamples, d.unitSeconds, d.trustedUnits = int(choice.Tiles)*probe.Width, float64(choice.Tiles)*choice.TileSeconds, trustedWeights
	if d.unitSeconds > longUnitSeconds {
		d.trustedUnits = trustedLongUnits
	}
	d.plan.ThreadBytes += choice.Bytes
	d.plan.Summary = []string{choice.Summary}
	d.limitErrors(weightName, estimate.Difference, weightBiases)
	for _, smallest := range d.plan.SmallestErrors {
		smallest.StdError += slices.Max(choice.LevelBiases)
	}
	if d.spec.GetHermite().Vector {
		d.unitSeconds += float64(d.unitSamples) * (cost.DrawSeconds + cost.LabelSeconds)
		choice.Frame, err = d.subject.Frame()
	}
	return err
}

// hermiteComparison has for each set the weights, and then any level-1 coefficients.
func hermiteComparison(detail *pb.GeometryPlan) estimate.Comparison {
	h := detail.GetHermite()
	return estimate.Comparison{Roster: detail.Scene.Roster, Quantities: int(h.MaxLevel) + 1 + int(h.Frame.GetDim())}
}

// levelOf is the level of one of a set's quantities.
func levelOf(h *pb.HermiteDesign, quantity int) int {
	if quantity > int(h.MaxLevel) {
		return 1
	}
	return quantity
}

// plainValue is a level's weight where that needs no sampling: for a constant, and where a symmetry makes it 0.
// A product of independent signs is odd in each of them, so it has nothing below their number.
func plainValue(shape *pb.Shape, level int) *float64 {
	switch signs := signFactors(shape); {
	case sets.Constant(shape):
		return new(numeric.Indicator(level == 0))
	case level%2 == 1 && sets.Symmetric(shape), signs > 0 && (level+signs)%2 == 1, level < signs && productOf(shape) != nil:
		return new(0.0)
	}
	return nil
}

func (hermite) layout(detail *pb.GeometryPlan) tally.Layout {
	return tally.Layout{Values: hermiteComparison(detail).Values()}
}

func (hermite) newUnit(detail *pb.GeometryPlan, space probe.Space) unit {
	h, c := detail.GetHermite(), hermiteComparison(detail)
	weigh, levels, rank := spectrum.New(space, h, int(detail.Shifts)), int(h.MaxLevel)+1, int(space.Rank)
	weights := make([]float64, len(space.Shapes)*levels)
	var chow *spectrum.Chow
	var moments []float64
	if h.Frame != nil {
		chow, moments = spectrum.NewChow(space, int(h.Tiles)), make([]float64, len(space.Shapes)*(1+rank))
	}
	certain := map[int]float64{}
	for set, shape := range space.Shapes {
		plain := make([]*float64, max(2, levels))
		for level := range plain {
			plain[level] = plainValue(shape, level)
		}
		for i := range c.Quantities {
			if value := plain[levelOf(h, i)]; value != nil {
				certain[c.Index(set, i)] = *value
			}
		}
	}
	return func(stream *rng.Stream, values []float64) error {
		err := weigh(stream, weights)
		if err == nil && chow != nil {
			err = chow.Draw(stream, moments)
		}
		for set := range space.Shapes {
			own := values[c.Index(set, 0):][:c.Quantities]
			if copy(own, weights[set*levels:][:levels]); chow != nil {
				copy(own[levels:], sets.Lift(h.Frame, moments[set*(1+rank)+1:][:rank]))
			}
		}
		for i, value := range certain {
			values[i] = value
		}
		c.Pair(values)
		return err
	}
}

// spreads has the standard deviation of each of the user's coordinates along the scene's.
func spreads(frame *pb.Frame) []float64 {
	lengths := make([]float64, frame.GetDim())
	for j, axis := range frame.GetAxes() {
		lengths[axis] = float64(frame.Scales[j] * frame.Scales[j])
	}
	for i, entry := range frame.GetColumns() {
		lengths[i%len(lengths)] += float64(entry * entry)
	}
	for i, square := range lengths {
		lengths[i] = math.Sqrt(square)
	}
	return lengths
}

func (hermite) reporter(_ *pb.JobSpec, detail *pb.GeometryPlan) func(tally.Totals) method.Findings {
	h, c := detail.GetHermite(), hermiteComparison(detail)
	var exact [][]*float64
	for _, shape := range detail.Scene.Shapes {
		exact = append(exact, exactWeights(shape, int(h.MaxLevel)))
	}
	var quantities []bounded
	sizes, points := spreads(h.Frame), float64(h.Tiles*probe.Width)
	for i := range c.Quantities {
		// One point of a kind not seen before moves a mean of ±1 values by 2/points, and its square by twice that.
		q := bounded{estimate.Quantity{Index: i, Step: 4 / points}, 0, 1}
		level := levelOf(h, i)
		if variable := i - int(h.MaxLevel); variable > 0 {
			q.Name, q.Difference, q.At = coefficientName, coefficientDifference, []*pb.Coordinate{estimate.Number("variable", float64(variable))}
			size := sizes[variable-1]
			q.Step, q.least, q.most = size*q.Step, -size, size
			q.Known = knownOf(detail, size*weightBiases, nothingKnown)
			for set := range q.Known {
				q.Known[set].Certain = size == 0
			}
		} else {
			q.Name, q.Difference, q.At = weightName, estimate.Difference, []*pb.Coordinate{estimate.Number("level", float64(level))}
			q.Known = knownOf(detail, weightBiases, func(set int, _ *pb.Shape) *float64 { return exact[set][level] })
			for set := range q.Known {
				q.Known[set].Bias += h.LevelBiases[level]
			}
		}
		for set, shape := range detail.Scene.Shapes {
			if value := plainValue(shape, level); value != nil {
				q.Known[set] = estimate.Known{Certain: true, Exact: value}
			}
		}
		quantities = append(quantities, q)
	}
	var notes []string
	if h.Way == pb.HermiteDesign_WAY_CURVES {
		notes = []string{fmt.Sprintf("the coefficients are too many to sum, so the weights come from the noise stability at many correlations; "+
			"other levels leak into them by at most %.1g, which the intervals include, and each level is far noisier than the one before", slices.Max(h.LevelBiases))}
	}
	return func(totals tally.Totals) method.Findings {
		quantities := quantities
		if totals.Units() < 2 { // a unit's noise is far more than a point's step, and one alone does not show it
			quantities = slices.Clone(quantities)
			for i, q := range quantities {
				quantities[i].Step = q.most / 2
			}
		}
		return method.Findings{Estimates: reportAll(c, totals, quantities), Notes: notes}
	}
}
