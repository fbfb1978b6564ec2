package estimate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestSquaredNormIsUnbiasedAndCovers(t *testing.T) {
	const runs = 1000
	random := rand.New(rand.NewPCG(3, 4))
	for _, entries := range []int{1, 3, 40} {
		for _, mean := range []float64{0, 0.01, 0.03, 0.15} {
			name, truth := fmt.Sprint(entries, " entries of mean ", mean), float64(entries)*mean*mean
			var values []float64
			claimed := 0.0
			requireCoverage(t, name, 0.95, truth, runs, func() Estimate {
				groups := make([]Group, Groups)
				for j := range groups {
					samples := float64(100 * (j % 3)) // unequal, and some empty
					groups[j].Samples = samples
					for range entries {
						groups[j].Sums = append(groups[j].Sums, samples*mean+math.Sqrt(samples)*random.NormFloat64())
					}
				}
				e := SquaredNorm(groups, 1)
				values, claimed = append(values, e.Value), claimed+e.Sampling*e.Sampling/runs
				return e
			})
			average, spread := stat.MeanStdDev(values, nil)
			if math.Abs(average-truth) > 5*spread/math.Sqrt(runs) {
				t.Errorf("%s: the average is %v, and the truth is %v", name, average, truth)
			}
			if ratio := math.Sqrt(claimed) / spread; ratio < 0.88 || mean > 0.1 && ratio > 1.4 {
				t.Errorf("%s: the claimed error is %.2f of the real one", name, ratio)
			}
		}
	}
}

func TestSquaredNormOfTwoGroupsClaimsNothing(t *testing.T) {
	e := SquaredNorm([]Group{{10, []float64{3}}, {10, []float64{4}}, {}}, 2)
	if low, high := e.Interval(&Level{Confidence: 0.95}); low != 0 || high != 2 {
		t.Errorf("got [%v, %v]", low, high)
	}
}
