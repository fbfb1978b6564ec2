package stability

import (
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/tally"
)

// The number of arcs that a lone set's facets cut from a unit's planes, and their total length, have known means.
// They follow the counts among its values, each less its mean, and serve as control variates.
const controls = 2

func (c *counts) addControls() {
	first := c.layout.Values
	c.layout.Values += controls
	for quantity := range first {
		c.layout.Products = append(c.layout.Products, [2]int{quantity, first}, [2]int{quantity, first + 1})
	}
	c.layout.Products = append(c.layout.Products, [2]int{first, first + 1})
}

// controlled estimates a lone set's quantity with the help of the controls.
func (r reporter) controlled(totals tally.Totals, q estimate.Quantity) estimate.Estimate {
	first, known, c := r.layout.Values-controls, q.Known[0], estimate.Controls{}
	for i, mean := range r.plan.GetPlanes().Controls {
		c.Means[i], c.Variances[i], c.Biases[i] = totals.Mean(first+i), totals.Variance(first+i), mean.Bias
	}
	c.Covariance = totals.Covariance(controls * first)
	e := estimate.Controlled(estimate.Shares{
		Units: totals.Units(), Mean: totals.Mean(q.Index) / r.pairs, Variance: totals.Variance(q.Index) / r.pairs / r.pairs,
		Step: 1 / r.pairs, Bias: known.Bias,
	}, c, [2]float64{totals.Covariance(controls*q.Index) / r.pairs, totals.Covariance(controls*q.Index+1) / r.pairs})
	e.Exact = known.Exact
	return e.Affine(q.Scale, q.Shift).Named(q.Name, r.At(0, q.At...)...)
}

// report is Comparison.Report, with the controls where there are any.
func (r reporter) report(totals tally.Totals, q estimate.Quantity) []estimate.Estimate {
	if r.plan.GetPlanes().GetControls() == nil || q.Known[0].Certain {
		return r.Report(totals, q)
	}
	return []estimate.Estimate{r.controlled(totals, q)}
}
