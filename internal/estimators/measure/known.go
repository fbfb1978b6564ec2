package measure

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"

	"github.com/mehler-mc/mehler/internal/estimators/measure/polytope"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// logOfTooRare is where a logarithm's own rounding starts to show in the leading digits of the measure.
const logOfTooRare = -1e11

// known is the plan for a closed form: the logarithm of the measure, or with flipped that of the rest.
func known(logMeasure, relativeBias float64, flipped bool) *pb.MeasurePlan {
	if math.IsInf(logMeasure, -1) {
		return constant(flipped)
	}
	if logMeasure < logOfTooRare {
		return tooRare(logMeasure*(1-logBias), flipped)
	}
	exponent := math.Round(logMeasure * math.Log2E)
	return &pb.MeasurePlan{
		Design:       &pb.MeasurePlan_Known{Known: math.Exp(math.FMA(-exponent, math.Ln2, logMeasure))},
		Exponent:     int64(exponent),
		Flipped:      flipped,
		RelativeBias: relativeBias + logBias*(1-logMeasure),
	}
}

// constant is the plan for the whole space, or for the empty set.
func constant(full bool) *pb.MeasurePlan {
	return &pb.MeasurePlan{Design: &pb.MeasurePlan_Known{}, Flipped: full, LogMeasureBound: math.Inf(-1)}
}

// tooRare is the plan for a set of which only a bound can be given, or with flipped for the rest.
func tooRare(logBound float64, flipped bool) *pb.MeasurePlan {
	return &pb.MeasurePlan{Design: &pb.MeasurePlan_Known{}, Flipped: flipped, LogMeasureBound: max(logBound, -math.MaxFloat64)}
}

// knownBox is the plan for independent constraints.
func knownBox(count int, side func(i int) polytope.Interval, outside bool) *pb.MeasurePlan {
	logInside, logUnion := 0.0, math.Inf(-1)
	for i := 0; i < count; {
		r, run := side(i), 1.0
		for i++; i < count && side(i) == r; i++ {
			run++
		}
		if logInside += run * r.LogMass(); logInside > -0x1p-50 {
			logUnion = polytope.LogSum(logUnion, math.Log(run)+r.LogOutside())
		}
	}
	rounding := 1e-13 + 1e-15*math.Sqrt(float64(count))
	switch {
	case logInside < -1:
		return known(logInside, -rounding*logInside, outside)
	case logInside > -0x1p-50:
		return known(logUnion, rounding, !outside)
	}
	return known(math.Log(-math.Expm1(logInside)), rounding, !outside)
}

// orthant returns the measure of two or three halfspaces through the origin, by Sheppard's formula; or else nil.
func orthant(constraints []polytope.Constraint, outside bool) *float64 {
	if len(constraints) > 3 {
		return nil
	}
	signs, angles := make([]float64, len(constraints)), 0.0
	for i, c := range constraints {
		if c.Lower != 0 && c.Upper != 0 || !math.IsInf(c.Width, 1) {
			return nil
		}
		signs[i] = math.Copysign(1, c.Lower+c.Upper)
		for j, other := range constraints[:i] {
			angles += math.Asin(min(1, max(-1, signs[i]*signs[j]*floats.Dot(c.Row, other.Row))))
		}
	}
	inside := max(0, math.Ldexp(1+2*angles/math.Pi, -len(constraints)))
	if outside {
		return new(1 - inside)
	}
	return &inside
}

// knownBall is the plan for |z|² ≤ e^logSquare, or for its outside.
func knownBall(dim, logSquare float64, outside bool) *pb.MeasurePlan {
	above := logSquare > math.Log(dim)
	return known(logChiSquareTail(dim, logSquare, above), 1e-13+1e-15*dim*math.Log(dim), above != outside)
}

// logChiSquareTail is the logarithm of the probability below e^logSquare, or above it.
func logChiSquareTail(dof, logSquare float64, above bool) float64 {
	a, logX := dof/2, min(logSquare-math.Ln2, 600)
	x := math.Exp(logX)
	logGamma, _ := math.Lgamma(a)
	logDensity := a*logX - x - logGamma
	switch {
	case logDensity > -600 && above:
		return math.Log(mathext.GammaIncRegComp(a, x))
	case logDensity > -600:
		return math.Log(mathext.GammaIncReg(a, x))
	case above != (x > a):
		return 0
	}
	// This far out, each tail's series falls geometrically.
	sum := 0.0
	for k, term := 1.0, 1.0; math.Abs(term) > 1e-17*sum; k++ {
		if sum += term; above {
			term *= (a - k) / x
		} else {
			term *= x / (a + k)
		}
	}
	return logDensity + math.Log(sum/max(a, x))
}
