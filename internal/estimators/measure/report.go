package measure

import (
	"fmt"
	"math"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func readMoments(totals tally.Totals, values int, weightsPerBlock, largest float64) moments {
	blocks := float64(totals.Units())
	root := totals.Mean(0)
	m := moments{count: blocks * weightsPerBlock, largest: largest}
	m.meanSquare = (float64(root*root) + totals.Variance(0)*(blocks-1)/max(1, blocks)) / weightsPerBlock
	for i := 1; i < values; i++ {
		m.replicates = append(m.replicates, totals.Mean(i)*float64(values-1)/weightsPerBlock)
	}
	return m
}

func sampledReporter(detail *pb.MeasurePlan) method.Reporter {
	s, layout := samplerOf(detail), layout(detail)
	weightsPerBlock, grain := float64(detail.DrawsPerBlock*s.weights), s.grain
	unseen := 0.0
	if s.logUnseen != nil {
		unseen = kernel.PathExp(*s.logUnseen - float64(math.Ln2*float64(detail.Exponent)))
	}
	detail.Design = nil // it can be large
	return func(t *pb.Tally) (findings method.Findings, err error) {
		totals, err := layout.Read(t)
		if err != nil {
			return findings, err
		}
		m := readMoments(totals, layout.Values, weightsPerBlock, max(t.Maxima[0].Value, unseen))
		scaled, exponent := m.scaled(detail, grain)
		findings.Estimates = []estimate.Estimate{unscale(detail, scaled, exponent)}
		if !m.trusted() {
			findings.Notes = []string{"too few points carry weight to trust their spread, so the interval comes from proved bounds"}
		}
		return findings, nil
	}
}

func knownFindings(detail *pb.MeasurePlan) method.Findings {
	e, note := unscale(detail, estimate.Certain(detail.GetKnown()), int(detail.Exponent)), []string(nil)
	e.Exact = new(e.Value)
	if detail.GetKnown() == 0 && !math.IsInf(detail.LogMeasureBound, -1) && !detail.Flipped {
		e.Exact, e.Beside = nil, []*pb.Coordinate{estimate.Number("log10_at_most", detail.LogMeasureBound*math.Log10E)}
		e.Interval = func(*estimate.Level) (float64, float64) { return 0, math.SmallestNonzeroFloat64 }
		note = []string{fmt.Sprintf("the measure is below e^%g, where float64 gives only a bound on its logarithm", logOfTooRare)}
	}
	return method.Findings{Estimates: []estimate.Estimate{e}, Notes: note}
}

// unscale turns an estimate of the weights' mean, in units of 2^exponent, into that of the measure.
func unscale(detail *pb.MeasurePlan, scaled estimate.Estimate, exponent int) estimate.Estimate {
	scaled.Bias = float64(scaled.Value * detail.RelativeBias)
	if detail.Bias > 0 {
		scaled.Bias += math.Ldexp(detail.Bias, -exponent)
	}
	e := estimate.Estimate{Value: math.Ldexp(scaled.Value, exponent), Sampling: math.Ldexp(scaled.Sampling, exponent), Bias: math.Ldexp(scaled.Bias, exponent)}
	e.Interval = func(level *estimate.Level) (float64, float64) {
		low, high := scaled.Interval(level)
		low, high = math.Ldexp(low-scaled.Bias, exponent), high+scaled.Bias
		if high > 0 {
			high = max(math.Ldexp(high, exponent), math.SmallestNonzeroFloat64)
		}
		return low, high
	}
	if e.Value > 1 {
		e.Value = 1
	}
	switch {
	case detail.Flipped:
		if e = e.Affine(-1, 1); scaled.Value > 0 {
			e.Bias += 0x1p-53
		}
	case e.Value < estimate.LeastPlain && scaled.Value > 0:
		e.Scaled = &scaled
		e.Beside = estimate.Logarithm(scaled, exponent)
	case e.Sampling < estimate.LeastPlain && scaled.Sampling > 0:
		e.Scaled = &scaled
		e.Beside = []*pb.Coordinate{estimate.Number("log10_at_most", detail.LogMeasureBound*math.Log10E)}
	}
	e.Exact = detail.Exact
	return e.Between(0, 1).Named(measure)
}
