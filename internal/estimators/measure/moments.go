package measure

import (
	"math"

	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/kernel"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Student's interval is used from minWeights + minHits·(sd/mean)² weights on: some minHits weights then share the sum.
const minWeights, minHits = 12, 200

// moments describes the weights so far.
type moments struct {
	count, meanSquare, largest float64
	// replicates holds the mean of each. Independent weights make one.
	replicates []float64
}

func (m moments) mean() float64 { return total(m.replicates) / float64(len(m.replicates)) }

// variance is that of one weight.
func (m moments) variance() float64 {
	mean := m.mean()
	return max(0, m.meanSquare-float64(mean*mean)) * m.count / max(1, m.count-1)
}

// trusted tells whether enough weights share the sum for their spread to mean something.
func (m moments) trusted() bool {
	mean := m.mean()
	return mean > 0 && (m.count-minWeights)*mean*mean > minHits*m.variance()
}

// student takes the error from the spread between the independent units. A kind of point that is too rare to have come up,
// and that is worth as much as the largest weight, adds to it: a lattice can make the spread smaller than that.
func (m moments) student(grain float64) estimate.Estimate {
	v := estimate.Values{Units: uint64(m.count), Mean: m.mean(), Variance: m.variance(), Step: grain * m.largest}
	if n := float64(len(m.replicates)); n > 1 {
		v.Units, v.Variance, v.Step = uint64(n), 0, v.Step*n/m.count
		for _, x := range m.replicates {
			v.Variance += float64((x - v.Mean) * (x - v.Mean) / (n - 1))
		}
	}
	return estimate.Mean(v)
}

// scaled returns the estimate of the weights' mean, in units of 2^exponent.
func (m moments) scaled(detail *pb.MeasurePlan, grain float64) (e estimate.Estimate, exponent int) {
	if m.trusted() {
		return m.student(grain), int(detail.Exponent)
	}
	// The weights say little, so rely on what is proved: the bounds on the measure and on a weight.
	exponent = int(detail.LogMeasureBound * math.Log2E)
	inUnits := func(log float64) float64 { return kernel.PathExp(log - float64(math.Ln2*float64(exponent))) }
	mean, most, heaviest := math.Ldexp(m.mean(), int(detail.Exponent)-exponent), inUnits(detail.LogMeasureBound), inUnits(detail.LogWeightBound)
	// The greatest variance that a share can have makes this the Chernoff–Hoeffding bound.
	e = estimate.Proportion(estimate.Shares{Units: uint64(m.count), Mean: min(1, mean/heaviest), Variance: m.count}).Affine(heaviest, 0)
	e.Value, e.Sampling = mean, min(e.Sampling, max(most, mean)/2)
	return e.Between(0, most), exponent
}
