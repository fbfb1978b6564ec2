package sets

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Bias bounds how far the arithmetic can move the probability that a point is inside. It is the systematic
// displacement of the boundary times the boundary's Gaussian surface area; rounding that has mean zero acts only
// at second order. The kernels' accuracy tests hold the displacements to a fraction of those assumed here.
func Bias(shape *pb.Shape) float64 {
	const ulp = 1.0 / (1 << 23)
	if ball := shape.GetNormBall(); ball != nil {
		if ball.P == 2 {
			return 4 * ulp // the sums are centred before they are rounded
		}
		// Scaling any set by 1+ε changes its measure by at most ε·√(dim/2).
		return 2*ulp + ulp/4*(1+0.25/ball.P)*math.Sqrt(float64(ball.Dim)/2)
	}
	f, moved := shape.GetFacets(), 0.0
	for r, count := range runs(f) {
		for _, t := range []float64{r.lower, r.upper} {
			if finite(t) {
				moved += count * distuv.UnitNormal.Prob(t) * (1 + math.Abs(t))
			}
		}
	}
	// Nazarov: n halfspaces enclose an area of at most √(2 ln n) + 2, mostly on facets within √(2 ln n) of the origin.
	far := math.Sqrt(2 * math.Log(2*float64(f.Count)))
	return ulp * min(moved, (far+2)*(far+1))
}
