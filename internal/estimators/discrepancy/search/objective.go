package search

import "github.com/mehler-mc/mehler/internal/kernel"

// Mass is what a set of points adds to a score, and what it takes away. Neither is negative.
type Mass = kernel.Mass

func plus(a, b Mass) Mass { return Mass{Gain: a.Gain + b.Gain, Loss: a.Loss + b.Loss} }

func minus(a, b Mass) Mass { return Mass{Gain: a.Gain - b.Gain, Loss: a.Loss - b.Loss} }

// Objective scores the mass inside a region. It never falls with the gain or rises with the loss.
type Objective struct {
	// Poisson chooses Kulldorff's log-likelihood ratio in place of gain minus loss.
	Poisson bool
	Total   Mass
}

// Score is the objective's value.
func (o *Objective) Score(inside Mass) float64 {
	if !o.Poisson {
		return inside.Gain - inside.Loss
	}
	p, q := o.shares(inside)
	if p <= q {
		return 0
	}
	divergence := float64(p * kernel.PathLog(p/q))
	if p < 1 {
		divergence += float64((1 - p) * kernel.PathLog((1-p)/(1-q)))
	}
	return o.Total.Gain * max(0, divergence)
}

// shares returns the fractions of the cases and of the population that are inside.
func (o *Objective) shares(inside Mass) (p, q float64) {
	gain := min(max(inside.Gain, 0), o.Total.Gain)
	return gain / o.Total.Gain, (gain + max(inside.Loss, 0)) / (o.Total.Gain + o.Total.Loss)
}

// exceeds compares the score with a bar that is not negative.
func (o *Objective) exceeds(inside Mass, bar float64) bool {
	if !o.Poisson {
		return inside.Gain-inside.Loss > bar
	}
	return o.poissonExceeds(inside, bar)
}

// poissonExceeds avoids most logarithms: the divergence is at most (p − q)²/2 times its greatest second derivative,
// and at most χ².
func (o *Objective) poissonExceeds(inside Mass, bar float64) bool {
	p, q := o.shares(inside)
	spread := max(q*(1-q), 2*min(p*(1-p), q*(1-q)))
	return p > q && o.Total.Gain*(p-q)*(p-q) > 0.999999*bar*spread && o.Score(inside) > bar
}
