package instance

import (
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/rng"
)

// Pancakes is the distribution of s·x given that y′ = 0. Then s·x + z is a whole number of periods, which picks a layer
// from a discrete Gaussian, and s·x is Gaussian about that layer.
type Pancakes struct {
	gap, thickness float64
	// deviation is that of the layer's number.
	deviation float64
	// cumulative has the probability that the layer's number is at most 0, 1, 2, … in size.
	cumulative []float64
}

// Beyond this deviation a rounded Gaussian is as good as a discrete one: they differ by about deviation^−4.
const widestTable = 1024

// NewPancakes tabulates the layers.
func NewPancakes(p Parameters) *Pancakes {
	spread := p.Spread()
	c := &Pancakes{gap: p.Period / spread / spread, thickness: p.Sigma / spread, deviation: spread / p.Period}
	if c.deviation > widestTable {
		return c
	}
	total := 1.0
	for layer := 1.0; layer <= float64(9*c.deviation)+1; layer++ {
		c.cumulative = append(c.cumulative, total)
		distance := layer / c.deviation
		total += float64(2 * Exp(-distance*distance/2))
	}
	for i := range c.cumulative {
		c.cumulative[i] /= total
	}
	return c
}

// Draw returns one value of s·x, given two standard normal values.
func (c *Pancakes) Draw(stream *rng.Stream, forLayer, withinLayer float64) float64 {
	var layer float64
	if c.cumulative == nil {
		layer = math.Round(forLayer * math.Sqrt(float64(c.deviation*c.deviation)-1.0/12))
	} else {
		size, _ := slices.BinarySearch(c.cumulative, float64(stream.Uint64()>>11)/(1<<53))
		layer = math.Copysign(float64(size), forLayer)
	}
	return float64(layer*c.gap) + float64(withinLayer*c.thickness)
}

// Exp is e^x for x below 700, within 1e-14 of itself for x above −50. Unlike math.Exp, it rounds the same way everywhere.
func Exp(x float64) float64 {
	twos := math.Round(x / math.Ln2)
	rest, sum := float64(x)-float64(twos*math.Ln2), 1.0
	for n := 13.0; n > 0; n-- {
		sum = 1 + float64(sum*(rest/n))
	}
	return math.Ldexp(sum, int(twos))
}
