package estimate

import "math"

// Controls describes two values of each unit whose expectations are known to be 0.
type Controls struct {
	Means, Variances [2]float64
	Covariance       float64
	// Biases bound how far arithmetic moves their expectations.
	Biases [2]float64
}

// Controlled is Proportion, less the part of the error that regression on the controls explains. It takes the
// covariance of the shares with each. With few units or hits it does without them.
func Controlled(s Shares, c Controls, covariances [2]float64) Estimate {
	n, rarer, plain := float64(s.Units), min(s.Mean, 1-s.Mean), Proportion(s)
	if s.Units < TrustedUnits || (n-minUnits)*rarer*rarer <= minHits*s.Variance || rarer == 0 {
		return plain
	}
	// A control is used only if it varies, beyond what the first one explains.
	var slopes [2]float64
	lean := ratio(c.Covariance, c.Variances[0])
	secondMean, secondVariance := c.Means[1]-float64(lean*c.Means[0]), c.Variances[1]-float64(lean*c.Covariance)
	if secondVariance <= 1e-6*c.Variances[1] {
		secondVariance = 0
	}
	slopes[1] = ratio(covariances[1]-float64(lean*covariances[0]), secondVariance)
	slopes[0] = ratio(covariances[0], c.Variances[0]) - float64(lean*slopes[1])

	v := Values{Units: s.Units, Mean: s.Mean, Variance: s.Variance, Bias: s.Bias}
	for i, slope := range slopes {
		v.Mean -= float64(slope * c.Means[i])
		v.Variance -= float64(slope * covariances[i])
		v.Bias += float64(math.Abs(slope) * c.Biases[i])
	}
	// The slopes are estimated too, which costs two degrees of freedom and matters more the further the controls are off.
	leverage := ratio(c.Means[0]*c.Means[0], c.Variances[0]) + ratio(secondMean*secondMean, secondVariance)
	v.Variance = max(0, v.Variance) * (n - 1) / (n - 3) * (1 + leverage)
	// What the controls miss can be rare, and estimating the slopes leaves a bias that falls as 1/n. This covers both.
	v.Step = s.Step + math.Sqrt(s.Variance)
	v.Mean = min(max(v.Mean, 0), 1)
	// Near the arithmetic's limit the controls' own bias outweighs their help.
	if controlled := Mean(v).Between(0, 1); controlled.StdError() < plain.StdError() {
		return controlled
	}
	return plain
}

func ratio(x, variance float64) float64 {
	if variance <= 0 {
		return 0
	}
	return x / variance
}
