package boolean

import (
	"fmt"
	"math"

	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/estimate"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/tally"
)

// pooledWeights squares the sums that end at each level's end. The tally's first counts are the groups' points.
func pooledWeights(totals tally.Totals, ends []int, sum func(group, i int) float64) (weights []estimate.Estimate) {
	start := 0
	for _, end := range ends {
		groups := make([]estimate.Group, estimate.Groups)
		for g := range groups {
			groups[g] = estimate.Group{Samples: float64(totals.Count(g)), Sums: make([]float64, end-start)}
			for i := range groups[g].Sums {
				groups[g].Sums[i] = sum(g, start+i)
			}
		}
		weights, start = append(weights, estimate.SquaredNorm(groups, 1)), end
	}
	return weights
}

// inGroups shares a block's units among several groups, so that even one block gives an error bar. It counts their points.
func inGroups(w work, pointsPerUnit int, sample func(group, units int)) {
	shares := min(w.units, estimate.Groups/2)
	for i := range shares {
		group, units := int((w.index*uint64(shares)+uint64(i))%estimate.Groups), (w.units+i)/shares
		sample(group, units)
		w.Count(group, uint64(units*pointsPerUnit))
	}
}

// byCoefficients sums every coefficient up to the top level.
func byCoefficients(f *cube.Function, top int) *weighing {
	run, monomials := newDraw(f), cube.NewMonomials(len(f.Variables), top)
	size := monomials.Len()
	count := func(group, i int) int { return estimate.Groups + group*size + i }
	return &weighing{
		design: design{
			layout:  tally.Layout{Counts: count(estimate.Groups, 0) + 1},
			samples: run.points(), seconds: run.seconds(f.Cost.ValueSeconds + 2.5e-9*float64(size)),
			rows:    2*run.rows() + 2*size,
			summary: fmt.Sprintf("sums %d coefficients in %d groups", size, estimate.Groups),
		},
		newWeigher: func(see func([]cube.Row, *cube.Row)) sampler {
			evaluator, rows, agreements := f.NewEvaluator(), make([]cube.Row, run.rows()), make([]uint64, size)
			variables, products, expand := monomials.Workspace()
			return func(w work) {
				inGroups(w, run.points(), func(group, units int) {
					clear(agreements)
					for range units {
						for x := range run.fill(rows, w.random) {
							evaluator.Values(&products[0], x)
							see(x, &products[0])
							if top > 0 {
								copy(variables, x)
								expand()
							}
							kernel.CountRows(agreements, products, &kernel.FullRow)
						}
					}
					for i, agreed := range agreements {
						w.Count(count(group, i), agreed)
					}
				})
			}
		},
		weights: func(totals tally.Totals) []estimate.Estimate {
			return pooledWeights(totals, monomials.Ends, func(group, i int) float64 {
				return float64(int64(2*totals.Count(count(group, i)) - totals.Count(group)))
			})
		},
	}
}

// bySums is for symmetric functions. All of a level's coefficients are equal, so its weight is the square of one:
// that of the Krawtchouk polynomial of the variables' sum, scaled to variance 1.
func bySums(f *cube.Function, top int) *weighing {
	run, n, levels := newDraw(f), len(f.Variables), top+1
	layout := tally.Layout{Values: estimate.Groups * levels, Counts: estimate.Groups + 1}
	ends, norms := make([]int, levels), make([]float64, levels)
	for level := range ends {
		ends[level], norms[level] = level+1, math.Sqrt(cube.Binomial(n, level))
	}
	return &weighing{
		design: design{
			layout:  layout,
			samples: run.points(), seconds: run.seconds(f.Cost.ValueSeconds + 0.7e-9*float64(n) + 0.7e-6),
			rows:    run.rows() + n,
			summary: fmt.Sprintf("sums one coefficient for each level in %d groups, since only the variables' sum matters", estimate.Groups),
		},
		newWeigher: func(see func([]cube.Row, *cube.Row)) sampler {
			evaluator, counter, rows, values := f.NewEvaluator(), cube.NewCounter(n), make([]cube.Row, run.rows()), new(cube.Row)
			byOnes, polynomials, sums := make([]int32, n+1), make([]float64, levels), make([]float64, layout.Values)
			return func(w work) {
				clear(sums)
				inGroups(w, run.points(), func(group, units int) {
					clear(byOnes)
					for range units {
						for x := range run.fill(rows, w.random) {
							evaluator.Values(values, x)
							see(x, values)
							for point, ones := range counter.Count(x) {
								byOnes[ones] += 2*int32(values.Bit(point)) - 1
							}
						}
					}
					for ones, signed := range byOnes {
						if signed != 0 {
							krawtchouk(polynomials, n, n-ones)
							for level, polynomial := range polynomials {
								sums[group*levels+level] += float64(signed) * polynomial / norms[level]
							}
						}
					}
				})
				w.AddUnit(sums)
			}
		},
		weights: func(totals tally.Totals) []estimate.Estimate {
			return pooledWeights(totals, ends, func(group, level int) float64 { return totals.Mean(group*levels+level) * float64(totals.Units()) })
		},
	}
}
