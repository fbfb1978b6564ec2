package sets

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mehler-mc/mehler/internal/gaussian"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/sets/expr"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func (c *checker) expr(text string) builder {
	var condition *pb.Term
	c.later(func() {
		var err error
		condition, err = expr.Parse(text, c.dim)
		c.err = refusal.Within(c.path, err)
	})
	return func(p *planner) *region {
		if clause, ok := expr.AsClause(condition, p.Dim); ok {
			if known := p.recognise(clause); known != nil {
				return known
			}
		}
		return p.formula(condition)
	}
}

// formula rewrites a condition on x as one on the projections that it depends on.
func (p *planner) formula(condition *pb.Term) *region {
	inputs := expr.Inputs(condition)
	if !p.require(len(inputs) <= maxTileRows, "", "it may depend on at most %d coordinates, not %d", maxTileRows, len(inputs)) {
		return constant(false)
	}
	means, sigmas := make([]float64, len(inputs)), make([]float64, len(inputs))
	for j, i := range inputs {
		means[j], sigmas[j] = p.Mean(i), p.Sigma(i)
	}
	condition = expr.Substitute(condition, func(first, length int) *pb.Term {
		first, _ = slices.BinarySearch(inputs, first)
		mean, sigma := gaussian.Shortest(means[first:][:length]), gaussian.Shortest(sigmas[first:][:length])
		if len(sigma) == 1 && sigma[0] == 0 {
			return expr.Constant(means[first:][:length]...)
		}
		return expr.Affine(expr.Input(first, length), sigma, mean)
	})
	if condition.Op == pb.Term_OP_CONSTANT {
		return constant(condition.Values[0] > 0)
	}
	f := &pb.Formula{Condition: condition}
	r := &region{shape: &pb.Shape{Kind: &pb.Shape_Formula{Formula: f}}, forms: p.coordinates(inputs)}
	f.Bias = p.probe(r)
	return r
}

// probe tries a formula in float32 and float64 on the same points, and returns an allowance for its bias.
// A formula can overflow or cancel in ways that no bound foresees, and then it is refused.
func (p *planner) probe(r *region) float64 {
	condition := r.shape.GetFormula().Condition
	seconds, _ := expr.Cost(condition)
	tiles := int(max(1, min(64, 1e-6/(seconds+float64(r.count)*NormalSeconds))))
	program, tile := expr.Compile(condition), make([]float32, r.count*TileWidth)
	source, wrong := rand.New(rand.NewPCG(0, 0)), 0
	z := make([]float64, r.count)
	if r.rows != nil {
		z = make([]float64, p.dim())
	}
	for range tiles {
		var truths [TileWidth]bool
		for point := range truths {
			for i := range z {
				z[i] = source.NormFloat64()
			}
			y := z
			if r.rows != nil {
				y = r.project(z)
			}
			for i := range y {
				tile[i*TileWidth+point] = float32(y[i])
			}
			truths[point] = expr.Value(condition, y)[0] > 0
		}
		for point, holds := range program.Run(tile) {
			if truths[point] != (holds > 0) {
				wrong++
			}
		}
	}
	p.require(wrong <= 1, "", "single precision gets it wrong at %d of %d points; rescale it so that no part overflows, "+
		"underflows or cancels, as by summing logarithms in place of a long product", wrong, tiles*TileWidth)
	return 0x1p-20 * (2 + math.Sqrt(float64(r.count)))
}
