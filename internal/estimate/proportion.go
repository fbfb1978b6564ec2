package estimate

import "math"

// TrustedUnits is the number of independent units that a precision stop waits for.
const TrustedUnits = 100

// The normal approximation is used from minUnits + minHits·(sd/mean)² units on. For rare events that is
// about minHits units with a hit.
const (
	minUnits = 12
	minHits  = 200
)

// Shares describes independent units that each yield a share between 0 and 1.
type Shares struct {
	Units          uint64
	Mean, Variance float64
	// Step is the least amount by which two shares can differ.
	Step float64
	Bias float64
}

// Proportion estimates the probability that the shares are unbiased for.
func Proportion(s Shares) Estimate {
	n := float64(max(1, s.Units))
	s.Mean = min(1, max(0, s.Mean)) // rounding can take it just outside
	rarer := min(s.Mean, 1-s.Mean)
	if rarer == 0 || (n-minUnits)*rarer*rarer <= minHits*s.Variance {
		return bounded(s, n)
	}
	// Shares that all happen to agree could still hide rare steps.
	hidden := 2 * s.Step / n
	sampling := math.Sqrt(s.Variance/n + float64(hidden*hidden))
	return Estimate{Value: s.Mean, Sampling: sampling, Bias: s.Bias, Interval: func(level *Level) (float64, float64) {
		// Rare steps skew the mean. Wilson's interval moves by z²/2 steps for that, and here the side is not known.
		z := level.Student(s.Units - 1)
		half := z*sampling + z*z/2*s.Step/n + s.Bias
		return max(0, s.Mean-half), min(1, s.Mean+half)
	}}
}

// bounded uses the Chernoff–Hoeffding bound, which holds for any distribution on [0, 1]. With c = ln(2/α)/n, the truth
// is at most c + √(2·mean·c) above the mean and √(2·mean·c) below it; likewise for 1 − mean.
func bounded(s Shares, n float64) Estimate {
	rarer := min(s.Mean, 1-s.Mean)
	// The standard error is what would give a normal 95% interval the same reach.
	const ln40, z95 = 3.6888794541139363, 1.959963984540054
	c := ln40 / n
	sampling := min(0.5, (c+math.Sqrt(2*rarer*c))/z95)
	return Estimate{Value: s.Mean, Sampling: sampling, Bias: s.Bias, Interval: func(level *Level) (float64, float64) {
		c := math.Log(2/(1-level.Confidence)) / n
		below, above := math.Sqrt(2*rarer*c), c+math.Sqrt(2*rarer*c)
		if s.Mean > 0.5 {
			below, above = above, below
		}
		return max(0, s.Mean-below-s.Bias), min(1, s.Mean+above+s.Bias)
	}}
}
