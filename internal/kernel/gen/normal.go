package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func rotateLeft(y Op, by uint8) {
	high := YMM()
	VPSLLD(U8(by), y, high)
	VPSRLD(U8(32-by), y, y)
	VPOR(high, y, y)
}

func words() {
	function("words", "func(state *Generator, dst []float32)")
	state := Mem{Base: scalar(Param("state"))}
	dst, n, i := base("dst"), length("dst"), counter()
	s := loadRun(state, 4)
	loop("vector", i, n, numbers.Lanes, func() {
		out, shifted := YMM(), YMM()
		VPADDD(s[0], s[3], out)
		VPXOR(s[1], s[3], s[3])
		VPSLLD(U8(9), s[1], shifted)
		VPXOR(s[0], s[2], s[2])
		rotateLeft(out, 7)
		VPADDD(s[0], out, out)
		VMOVDQU(out, at(dst, i))
		VPXOR(s[3], s[0], s[0])
		rotateLeft(s[3], 11)
		VPXOR(s[2], s[1], s[1])
		VPXOR(shifted, s[2], s[2])
	})
	s.store(state)
	finish()
}

func boxMuller() {
	function("boxMuller", "func(values []float32) (done int)")
	values, n, i := base("values"), length("values"), counter()
	const width = numbers.NormalBatch / 2 / numbers.Lanes
	radii := at(values, i)
	angles := radii.Offset(width * vectorBytes)

	// The radii of all batches come first, so that no square root is waited for.
	loop("radii", i, n, numbers.NormalBatch, func() {
		word := loadRun(radii, width)
		least, rare := load(word[0]), GP32()
		for _, w := range word[1:] {
			VPMINUD(w, least, least)
		}
		VPAND(integer(1<<32-numbers.RareWord), least, least)
		VPCMPEQD(integer(0), least, least)
		VMOVMSKPS(least, rare)
		TESTL(rare, rare)
		JNZ(LabelRef("radii_end"))

		uniform := word.by(VPSRLD, U8(1)).by(or, integer(1)).unary(VCVTDQ2PS)
		radius := uniform.log2Over(31).by(VMULPS, float(numbers.MinusTwoLn2)).unary(VSQRTPS)
		radius.with(xor, loadRun(radii, width).by(VPSLLD, U8(31))).store(radii)
	})
	Store(i, Return("done"))

	MOVQ(i, n)
	XORL(i.As32(), i.As32())
	loop("angles", i, n, numbers.NormalBatch, func() {
		t := run(angles, width).unary(VCVTDQ2PS).by(VMULPS, float(1.0/(1<<31)))
		square := t.with(VMULPS, t)
		sin := square.horner(numbers.Sin[:]).with(VMULPS, t)
		cos := square.horner(numbers.Cos[:])
		sin.with(VMULPS, run(radii, width)).store(angles)
		cos.with(VMULPS, run(radii, width)).store(radii)
	})
	finish()
}
