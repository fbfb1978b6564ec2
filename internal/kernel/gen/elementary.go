package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func (v vectors) abs() vectors { return v.by(and, integer(signBit-1)) }

func (v vectors) horner(coefficients []float32) vectors {
	return polynomial(v, coefficients, float, vectors.mulAdd)
}

// polynomial is Horner's rule in either precision.
func polynomial[F float32 | float64](v vectors, coefficients []F, constant func(F) Mem, mulAdd func(y, v, c vectors) vectors) vectors {
	last := len(coefficients) - 1
	y := v.like(constant(coefficients[last])).unary(VMOVUPS)
	for i := last - 1; i >= 0; i-- {
		mulAdd(y, v, v.like(load(constant(coefficients[i]))))
	}
	return y
}

// splitForLog writes v/2^shift as (1 + fraction)·2^exponent.
func (v vectors) splitForLog(shift uint32) (fraction, exponent vectors) {
	split := v.by(VPSUBD, integer(numbers.SqrtHalfBits+shift<<23))
	fraction = split.by(and, integer(1<<23-1)).by(VPADDD, integer(numbers.SqrtHalfBits)).by(VSUBPS, float(1))
	return fraction, split.by(VPSRAD, U8(23)).unary(VCVTDQ2PS)
}

func (v vectors) log2Over(shift uint32) vectors {
	fraction, exponent := v.splitForLog(shift)
	return fraction.horner(numbers.Log2[:]).mulAdd(fraction, exponent)
}

func (v vectors) exp2() vectors {
	x := v.by(VMAXPS, float(-numbers.MaxExponent)).by(VMINPS, float(numbers.MaxExponent))
	whole := x.unary(VCVTPS2DQ)
	return x.with(VSUBPS, whole.unary(VCVTDQ2PS)).horner(numbers.Exp2[:]).with(VPADDD, whole.by(VPSLLD, U8(23)))
}

// reflect returns about − v in the lanes where mask is all ones, and v elsewhere.
func (v vectors) reflect(mask vectors, about uint32) vectors {
	return v.with(xor, mask).with(VPADDD, mask.by(and, integer(about+1)))
}

func (v vectors) signMask() vectors { return v.by(VPSRAD, U8(31)) }

// angle takes the absolute value of y.
func angle(absY, x vectors) vectors {
	absX := x.abs()
	steep := absY.with(greater, absX)
	z := absX.with(VMINPS, absY).with(VDIVPS, absX.with(VMAXPS, absY).by(VMAXPS, float(numbers.Tiny)))
	a := z.with(VMULPS, z).horner(numbers.Atan[:]).with(VMULPS, z).unary(VCVTPS2DQ)
	return a.reflect(steep, numbers.Turn/4).reflect(x.signMask(), numbers.Turn/2)
}
