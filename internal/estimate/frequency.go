package estimate

// Frequency estimates the probability of an event from its count in independent trials.
func Frequency(hits, trials uint64, bias float64) Estimate {
	n := float64(max(1, trials))
	p := float64(hits) / n
	return Proportion(Shares{Units: trials, Mean: p, Variance: p * (1 - p) * n / max(1, n-1), Step: 1, Bias: bias})
}
