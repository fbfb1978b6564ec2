package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func readNumbers() {
	function("numbers", "func(numbers *[256]uint32, digits []Row)")
	bits, dst, rows := byteTable("bitsOfByte", 0, 1), scalar(Param("numbers")), base("digits")
	n := length("digits")
	SHLQ(U8(5), n)
	forWords(rows, func() {
		sums, row, i := make(vectors, bytesPerWord), GP64(), counter()
		for j := range sums {
			sums[j] = zero()
		}
		LEAQ(Mem{Base: rows, Index: n, Scale: 1}, row)
		loop("digit", i, n, vectorBytes, func() {
			SUBQ(U8(vectorBytes), row)
			for j, sum := range sums {
				VPADDD(sum, sum, sum)
				VPADDD(entryAt(bits, Mem{Base: row, Disp: j}), sum, sum)
			}
		})
		sums.store(Mem{Base: dst})
		ADDQ(U32(bytesPerWord*vectorBytes), dst)
	})
	finish()
}

// transposeRows makes three of the six exchanges at a time, among eight rows that stay in registers.
func transposeRows() {
	function("transpose", "func(rows *[64]Row)")
	const held = 8
	rows := scalar(Param("rows"))
	for _, apart := range []int{held, 1} {
		masks := make(vectors, 3)
		for level := range masks {
			half := apart << level
			pattern := uint64(1<<64-1) / (1<<half + 1) // alternate runs of so many bits
			word := GP64()
			MOVQ(U64(pattern), word)
			mask := YMM()
			VMOVQ(word, mask.AsX())
			VPBROADCASTQ(mask.AsX(), mask)
			masks[level] = mask
		}
		first, end := GP64(), GP64()
		MOVQ(rows, first)
		step := held / apart * vectorBytes
		LEAQ(Mem{Base: rows, Disp: held * step}, end)
		loop(fmt.Sprint("apart", apart), first, end, step, func() {
			v := make(vectors, held)
			for i := range v {
				v[i] = load(Mem{Base: first, Disp: i * apart * vectorBytes})
			}
			for level, mask := range masks {
				for i := 0; i < held; i = (i + 1<<level + 1) &^ (1 << level) {
					low, high, half, t := v[i], v[i+1<<level], U8(apart<<level), YMM()
					VPSRLQ(half, low, t)
					VPXOR(high, t, t)
					VPAND(mask, t, t)
					VPXOR(t, high, high)
					VPSLLQ(half, t, t)
					VPXOR(t, low, low)
				}
			}
			for i, row := range v {
				VMOVDQU(row, Mem{Base: first, Disp: i * apart * vectorBytes})
			}
		})
	}
	finish()
}
