package estimate

import "math"

// Groups is the number of groups to pool sums in. A block's index says which it adds to, and a precision stop must wait
// until half of them have samples.
const Groups = 64

// Group holds the sum of a random vector over some independent samples. The groups are independent of each other.
type Group struct {
	Samples float64
	Sums    []float64
}

// SquaredNorm estimates |E v|², such as the weight of one level of Fourier or Hermite coefficients, without bias:
// it averages v·v′ over all pairs of samples from different groups. The error is the jackknife's over the groups.
// The truth lies between 0 and most, which is all that can be said until three groups have samples.
func SquaredNorm(groups []Group, most float64) Estimate {
	var filled []Group
	for _, g := range groups {
		if g.Samples > 0 {
			filled = append(filled, g)
		}
	}
	if len(filled) < 3 {
		return Estimate{Value: most / 2, Sampling: most / 2, Interval: func(*Level) (float64, float64) { return 0, most }}
	}
	all := Group{Sums: make([]float64, len(filled[0].Sums))}
	for _, g := range filled {
		all.Samples += g.Samples
		for i, sum := range g.Sums {
			all.Sums[i] += sum
		}
	}

	// Each group has a part in the sum of the products, and in their number.
	parts, shares := make([]float64, len(filled)), make([]float64, len(filled))
	var products, pairs float64
	for j, g := range filled {
		for i, sum := range g.Sums {
			parts[j] += float64(sum * (all.Sums[i] - sum))
		}
		shares[j] = float64(g.Samples * (all.Samples - g.Samples))
		products, pairs = products+parts[j], pairs+shares[j]
	}
	value, count, jackknife := products/pairs, float64(len(filled)), 0.0
	for j := range filled {
		shift := (products-float64(2*parts[j]))/(pairs-float64(2*shares[j])) - value
		jackknife += float64(shift * shift)
	}
	jackknife *= (count - 1) / count
	variance := max(jackknife, varianceAtZero(filled, all))

	// The variance grows with the truth, so a value that fell short understates its own error. The interval reaches up to
	// the largest truth that would explain the value, by that truth's variance.
	plainSquare, growth := 0.0, 0.0
	for _, sum := range all.Sums {
		plainSquare += float64(sum * sum)
	}
	if plainSquare > 0 {
		growth = jackknife / plainSquare * all.Samples * all.Samples
	}
	reach := func(t float64) float64 {
		shift := float64(t * growth / 2)
		return shift + math.Sqrt(float64(shift*shift)+variance)
	}
	const t95 = 2
	return Estimate{Value: value, Sampling: reach(t95), Interval: func(level *Level) (float64, float64) {
		t := level.Student(uint64(len(filled) - 1))
		return value - t*math.Sqrt(variance), value + t*reach(t)
	}}.Between(0, most)
}

// varianceAtZero is the variance that remains if E v = 0, were v's entries uncorrelated. The jackknife alone misses it
// when a few sums happen to be near 0.
func varianceAtZero(groups []Group, all Group) (variance float64) {
	spreads := make([]float64, len(all.Sums))
	for _, g := range groups {
		share := g.Samples / all.Samples
		for i, sum := range g.Sums {
			deviation := sum - float64(share*all.Sums[i])
			spreads[i] += float64(deviation * deviation)
		}
	}
	scale := float64(len(groups)) / float64(len(groups)-1) / all.Samples / all.Samples
	for _, spread := range spreads {
		ofMean := float64(spread * scale)
		variance += float64(2 * ofMean * ofMean)
	}
	return variance
}
