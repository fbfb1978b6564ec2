package sets

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// The finite exponents that float32 can serve.
const minP, maxP = 0.01, 1e4

func (c *checker) ball(b *pb.Ball) Planner {
	c.sizeOrMeasure("radius", b.Radius, b.Measure)
	return func(dim int) *pb.Shape {
		radius := b.GetRadius()
		if b.Measure != nil {
			radius = math.Sqrt(2 * mathext.GammaIncRegInv(float64(dim)/2, *b.Measure))
		}
		return normBall(dim, 2, radius)
	}
}

func (c *checker) lpBall(b *pb.LpBall) Planner {
	p := b.GetP()
	c.require(b.P != nil, "p", "missing")
	c.require(p >= minP && p <= maxP || math.IsInf(p, 1), "p", "must be .inf or between %v and %v, not %v", minP, maxP, p)
	c.size("radius", b.Radius)
	return func(dim int) *pb.Shape { return normBall(dim, p, b.GetRadius()) }
}

func normBall(dim int, p, radius float64) *pb.Shape {
	if dim == 1 || math.IsInf(p, 1) || radius == 0 || math.IsInf(radius, 1) {
		return cube(dim, radius, nil)
	}
	ball := &pb.NormBall{Dim: uint64(dim), P: p, Radius: radius}
	ball.Log2Scale = float32(log2Scale(ball))
	return &pb.Shape{Kind: &pb.Shape_NormBall{NormBall: ball}}
}

func log2Scale(b *pb.NormBall) float64 { return math.Log2(float64(b.Dim)) - b.P*math.Log2(b.Radius) }

// needsPower tells whether the terms of a ball that is not Euclidean go through the power kernel.
// For p = 1 the scale can ride on the point's coefficients, unless it would overflow them.
func needsPower(b *pb.NormBall) bool { return b.P != 1 || b.Log2Scale > 40 || b.Log2Scale < -40 }

// PlanCurvePoint describes the point at an angle along a curve. The threshold makes up for the rounding of the
// coefficients and of the scale, which in a million dimensions would move the boundary by a visible amount.
func PlanCurvePoint(b *pb.NormBall, angle float64) *pb.CurvePoint {
	sin, cos := math.Sincos(angle)
	n := float64(b.Dim)
	if b.P == 2 {
		return &pb.CurvePoint{A: float32(cos), B: float32(sin), Threshold: float32(b.Radius*b.Radius - n)}
	}
	scale, applied := 1.0, float64(b.Log2Scale)
	if !needsPower(b) {
		scale, applied = n/b.Radius, 0
	}
	point := &pb.CurvePoint{A: float32(scale * cos), B: float32(scale * sin)}
	excess := b.P*math.Log2(math.Hypot(float64(point.A), float64(point.B))) + applied - log2Scale(b)
	point.Threshold = float32(n * math.Expm1(excess*math.Ln2))
	return point
}
