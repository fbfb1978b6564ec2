package sets

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"

	"github.com/mehler-mc/mehler/internal/numeric"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// ExactMeasure returns a set's Gaussian measure, or nil if it has no closed form.
func ExactMeasure(shape *pb.Shape) *float64 {
	shape, outside := Uncomplemented(shape)
	f, ball := shape.GetFacets(), shape.GetNormBall()
	switch {
	case ball.GetP() == 2 && outside:
		return new(mathext.GammaIncRegComp(float64(ball.Dim)/2, min(ball.Radius*ball.Radius/2, 1e300)))
	case ball.GetP() == 2:
		return new(mathext.GammaIncReg(float64(ball.Dim)/2, min(ball.Radius*ball.Radius/2, 1e300)))
	case f == nil || !independent(f.Normals):
		return nil
	}
	logMeasure, mean := 0.0, 1.0 // the mean of the product of the signs
	for r, count := range runs(f) {
		if r.thin() {
			return nil
		}
		if own := r.logMeasure(); f.Parity {
			mean *= math.Pow(2*math.Exp(own)-1, count)
		} else {
			logMeasure += count * own
		}
	}
	switch {
	case f.Parity && outside:
		return new((1 - mean) / 2)
	case f.Parity:
		return new((1 + mean) / 2)
	case outside:
		return new(-math.Expm1(logMeasure))
	}
	return new(math.Exp(logMeasure))
}

// independent tells whether the projections plainly are. The axes that facets pick are distinct.
func independent(d *pb.Directions) bool { return d.Kind == nil || d.GetPicked() != nil || d.Count == 1 }

// ExactSensitivities returns, for each angle arccos ρ, the probability that ρ-correlated points are on different sides.
// An entry is nil if there is no closed form, or if evaluating it would noticeably delay the job.
func ExactSensitivities(shape *pb.Shape, angles []float64) []*float64 {
	exact := make([]*float64, len(angles))
	shape, _ = Uncomplemented(shape)
	measure := ExactMeasure(shape)
	if measure == nil {
		return exact
	}
	f := shape.GetFacets()
	const maxIntegrals, maxTerms = 5000, 2e7
	for i, angle := range angles {
		switch {
		case *measure == 0 || angle == 0 || angle == math.Pi && Symmetric(shape):
			exact[i] = new(0.0)
		case f == nil:
			exact[i] = ballSensitivity(shape.GetNormBall(), *measure, angle, maxTerms/float64(len(angles)))
		case max(len(f.Lower), len(f.Upper))*len(angles) > maxIntegrals:
		case f.Parity:
			stability := 1.0
			for r, count := range runs(f) {
				stability *= math.Pow(1-4*r.leaving(angle), count)
			}
			exact[i] = new((1 - stability) / 2)
		default:
			logStay := 0.0 // of the probability that y is inside, given that x is
			for r, count := range runs(f) {
				logStay += count * math.Log1p(-min(1, r.leaving(angle)/math.Exp(r.logMeasure())))
			}
			exact[i] = new(-2 * *measure * math.Expm1(logStay))
		}
	}
	return exact
}

// leaving is the probability that x is in the interval and y is not. By Plackett's identity its derivative in the
// angle φ is (e(a,a) + e(b,b) − 2e(a,b))/2π, where e(a,b) = exp(−(a−b)²/(8 sin²(φ/2)) − (a+b)²/(8 cos²(φ/2))).
// In s = ln tan(φ/2) the integrand is smooth even for a narrow interval.
func (r interval) leaving(angle float64) float64 {
	integrand := func(s float64) float64 {
		tan := math.Exp(s)
		e := func(a, b float64) float64 {
			if !numeric.Finite(a) || !numeric.Finite(b) {
				return 0
			}
			return math.Exp(-((a-b)*(a-b)/(tan*tan) + (a+b)*(a+b)) * (1 + tan*tan) / 8)
		}
		return (e(r.lower, r.lower) + e(r.upper, r.upper) - 2*e(r.lower, r.upper)) / (math.Pi * (tan + 1/tan))
	}
	const reach, points = 30, 12
	var nodes, weights [points]float64
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], 0, 1)
	end, sum := min(math.Log(math.Tan(angle/2)), reach), 0.0
	for right := end; right > min(end, 0)-reach; right-- {
		for i, node := range nodes {
			sum += weights[i] * integrand(right-node)
		}
	}
	return max(0, sum)
}

// ballSensitivity sums the Laguerre expansion of the ball's indicator. With a = dim/2 and x = radius²/2, the covariance
// of the two indicators is Σ ρ^(2k)·(D·ℓ[k−1](x))²/(k·a), where D = x^a·e^(−x)/Γ(a) and the ℓ are orthonormal for Gamma(a+1).
func ballSensitivity(ball *pb.NormBall, measure, angle, maxTerms float64) *float64 {
	a, x := float64(ball.Dim)/2, min(ball.Radius*ball.Radius/2, 1e150)
	decay := math.Pow(math.Cos(angle), 2)
	if 30/(1-decay) > maxTerms {
		return nil
	}
	logGamma, _ := math.Lgamma(a)
	previous, current := 0.0, math.Exp(a*math.Log(x)-x-logGamma)
	covariance := 0.0
	for k, weight := 1.0, decay; weight > 1e-13; k, weight = k+1, weight*decay {
		covariance += weight * current * current / (k * a)
		previous, current = current, ((2*k-1+a-x)*current-math.Sqrt((k-1)*(k-1+a))*previous)/math.Sqrt(k*(k+a))
	}
	return new(max(0, 2*(measure*(1-measure)-covariance)))
}
