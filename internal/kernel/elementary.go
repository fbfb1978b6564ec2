package kernel

import (
	"math"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

const signBit = 1 << 31

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ signBit) }

func negative(x float32) bool { return math.Float32bits(x)&signBit != 0 }

// sqrt is correctly rounded: float64 has enough digits for the double rounding to be harmless.
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func roundToInt(x float32) int32 { return int32(math.RoundToEven(float64(x))) }

func horner(coefficients []float32, x float32) float32 {
	y := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		y = fma(y, x, coefficients[i])
	}
	return y
}

// log2Over returns log2(x / 2^shift) for a positive x. It reads 0 as 2^−127.
func log2Over(x float32, shift int32) float32 {
	split := int32(math.Float32bits(x)) - (numbers.SqrtHalfBits + shift<<23)
	f := math.Float32frombits(uint32(split&(1<<23-1)+numbers.SqrtHalfBits)) - 1
	return fma(horner(numbers.Log2[:], f), f, float32(split>>23))
}

// exp2 returns 2^x, with x clamped to ±MaxExponent.
func exp2(x float32) float32 {
	x = min(max(x, -numbers.MaxExponent), numbers.MaxExponent)
	whole := roundToInt(x)
	y := horner(numbers.Exp2[:], x-float32(whole))
	return math.Float32frombits(math.Float32bits(y) + uint32(whole)<<23)
}

// angle returns the direction of (x, y) in [0, Turn/2], ignoring the sign of y.
func angle(y, x float32) uint32 {
	ay, ax := abs(y), abs(x)
	z := min(ax, ay) / max(ax, ay, numbers.Tiny)
	a := uint32(roundToInt(float32(z * horner(numbers.Atan[:], float32(z*z)))))
	if ay > ax {
		a = Turn/4 - a
	}
	if negative(x) {
		a = Turn/2 - a
	}
	return a
}
