package estimate

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// requireCoverage fails if the intervals of independent runs hold the truth significantly less often than they claim.
func requireCoverage(t *testing.T, name string, confidence, truth float64, runs int, run func() Estimate) (coverage float64) {
	t.Helper()
	level := &Level{Confidence: confidence}
	for range runs {
		if low, high := run().Interval(level); low <= truth && truth <= high {
			coverage += 1 / float64(runs)
		}
	}
	if coverage < confidence-3.5*math.Sqrt(confidence*(1-confidence)/float64(runs)) {
		t.Errorf("%s: the %v interval covers %.4f of the time", name, confidence, coverage)
	}
	return coverage
}

func TestMeanCovers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, law := range []struct {
		name        string
		truth, step float64
		draw        func() float64
	}{
		{"normal", 0, 1, random.NormFloat64},
		{"exponential", 1, 6, random.ExpFloat64},
		{"rare step", 0.06, 3, func() float64 { return 3 * math.Floor(random.Float64()+0.02) }},
	} {
		for _, units := range []int{1, 2, 5, 30, 400} {
			values := make([]float64, units)
			coverage := requireCoverage(t, law.name, 0.95, law.truth, 2000, func() Estimate {
				for i := range values {
					values[i] = law.draw()
				}
				v := Values{Units: uint64(units), Mean: stat.Mean(values, nil), Step: law.step}
				if units > 1 {
					v.Variance = stat.Variance(values, nil)
				}
				return Mean(v)
			})
			if law.name == "normal" && units == 400 && coverage > 0.97 {
				t.Errorf("with many units the interval is too wide: it covers %v", coverage)
			}
		}
	}
}

func TestMeanIncludesBiasAndKnownRange(t *testing.T) {
	level := &Level{Confidence: 0.95}
	e := Mean(Values{Units: 1 << 40, Mean: 0.25, Step: 1, Bias: 0.5})
	if low, high := e.Interval(level); e.StdError() != 0.5 || low > -0.25 || high < 0.75 {
		t.Errorf("got ± %v in [%v, %v]", e.StdError(), low, high)
	}
	if low, high := e.Between(0, 0.125).Interval(level); low != 0 || high != 0.25 {
		t.Errorf("cut to [%v, %v]", low, high)
	}
}
