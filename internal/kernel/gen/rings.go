package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func init() {
	families["rings"] = []func(){ringFill, ringMix, ringDots, ringExtremes, ringCuts, ringWithin, largestForms}
}

const (
	ringRowBytes  = 4 * numbers.RingColumns
	plainRowBytes = 4 * numbers.SumColumns
)

func ringAdvance(x, z reg.Register) {
	ADDQ(U32(ringRowBytes), x)
	ADDQ(U32(ringRowBytes), z)
}

func ringEntry(slice, index reg.Register) reg.VecVirtual {
	y := YMM()
	VBROADCASTSS(at(slice, index), y)
	return y
}

// ringStoreMask writes one vector's comparison as a byte of a row's mask.
func ringStoreMask(holds Op, masks, row reg.Register, vector int) {
	mask := GP32()
	VMOVMSKPS(holds, mask)
	MOVB(mask.As8(), Mem{Base: masks, Index: row, Scale: 8, Disp: vector})
}

func ringFill() {
	function("ringFill", "func(ring, rows, scales []float32)")
	ring, rows, scales, n, i := base("ring"), base("rows"), base("scales"), length("scales"), counter()
	loop("row", i, n, 1, func() {
		xs := run(Mem{Base: rows}, rowVectors)
		scaled := xs.like(ringEntry(scales, i)).with(VMULPS, xs)
		scaled.store(Mem{Base: ring})
		scaled[:rowVectors/2].store(Mem{Base: ring, Disp: plainRowBytes})
		ADDQ(U32(ringRowBytes), ring)
		ADDQ(U32(plainRowBytes), rows)
	})
	finish()
}

func ringMix() {
	function("ringMix", "func(dst, ring, partners, a, b []float32)")
	dst, n, i := base("dst"), length("dst"), counter()
	x, z := base("ring"), base("partners")
	a, b := loadRun(Mem{Base: base("a")}, rowVectors), run(Mem{Base: base("b")}, rowVectors)
	loop("row", i, n, numbers.SumColumns, func() {
		for j := range a {
			sum := YMM()
			VMULPS(Mem{Base: x, Disp: j * vectorBytes}, a[j], sum)
			VFMADD231PS(Mem{Base: z, Disp: j * vectorBytes}, load(b[j]), sum)
			VMOVUPS(sum, at(dst, i).Offset(j*vectorBytes))
		}
		ringAdvance(x, z)
	})
	finish()
}

func ringDots() {
	function("ringDots", "func(sums, ring, partners, weights []float32)")
	weights, n, i := base("weights"), length("weights"), counter()
	x, z := base("ring"), base("partners")
	sums := zeroSums(rowVectors)
	loop("row", i, n, 1, func() {
		weight := ringEntry(weights, i)
		for j, sum := range sums {
			weighted := YMM()
			VMULPS(Mem{Base: x, Disp: j * vectorBytes}, weight, weighted)
			VFMADD231PS(Mem{Base: z, Disp: j * vectorBytes}, weighted, sum)
		}
		ringAdvance(x, z)
	})
	total := Mem{Base: base("sums")}
	sums.with(VADDPS, run(total, rowVectors)).store(total)
	finish()
}

func ringExtremes() {
	function("ringExtremes", "func(extremes, ring, partners []float32)")
	const width = 2 // four extremes of two vectors fill half the registers
	extremes, n := base("extremes"), length("ring")
	x, z := base("ring"), base("partners")
	for first := 0; first < rowVectors; first += width {
		place := func(row int) Mem { return Mem{Base: extremes, Disp: row*plainRowBytes + first*vectorBytes} }
		var held [4]vectors
		for row := range held {
			held[row] = loadRun(place(row), width)
		}
		i := counter()
		loop(fmt.Sprint("row", first), i, n, numbers.RingColumns, func() {
			for j := range width {
				offset := (first + j) * vectorBytes
				xs, zs := loadRun(at(x, i).Offset(offset), 1), loadRun(at(z, i).Offset(offset), 1)
				for k, y := range []vectors{xs.with(VADDPS, zs), xs.with(VSUBPS, zs)} {
					VMAXPS(held[2*k][j], y[0], held[2*k][j])
					VMINPS(held[2*k+1][j], y[0], held[2*k+1][j])
				}
			}
		})
		for row := range held {
			held[row].store(place(row))
		}
	}
	finish()
}

func ringCuts() {
	function("ringCuts", "func(masks []uint64, ring, partners, reaches, frame []float32)")
	masks, n, reaches, frame, i := base("masks"), length("masks"), base("reaches"), base("frame"), counter()
	x, z := base("ring"), base("partners")
	c := loadRun(Mem{Base: frame, Disp: 2 * plainRowBytes}, rowVectors)
	loop("row", i, n, 1, func() {
		reach := ringEntry(reaches, i)
		for j := range rowVectors {
			offset := j * vectorBytes
			xs := loadRun(Mem{Base: x, Disp: offset}, 1)
			u := xs.by(VMULPS, Mem{Base: frame, Disp: offset})
			v := xs.by(VMULPS, Mem{Base: frame, Disp: plainRowBytes + offset}).with(VADDPS, c[j:j+1].by(VMULPS, Mem{Base: z, Disp: offset}))
			ringStoreMask(v.mulAdd(v, u.with(VMULPS, u)).by(greater, reach)[0], masks, i, j)
		}
		ringAdvance(x, z)
	})
	finish()
}

func ringWithin() {
	function("within", "func(masks []uint64, rows, low, high []float32)")
	const atLeast, atMost = U8(0x1d), U8(0x12) // VCMPPS: ordered, quiet
	masks, n, rows, low, high, i := base("masks"), length("masks"), base("rows"), base("low"), base("high"), counter()
	loop("row", i, n, 1, func() {
		for j := range rowVectors {
			y, above, below := load(Mem{Base: rows, Disp: j * vectorBytes}), YMM(), YMM()
			VCMPPS(atLeast, Mem{Base: low, Disp: j * vectorBytes}, y, above)
			VCMPPS(atMost, Mem{Base: high, Disp: j * vectorBytes}, y, below)
			VPAND(above, below, below)
			ringStoreMask(below, masks, i, j)
		}
		ADDQ(U32(plainRowBytes), rows)
	})
	finish()
}

func largestForms() {
	function("largestForms", "func(largest, points, forms []float32, depth int)")
	const width = rowVectors / 2 // two forms at a time then share each load
	depth, end := scalar(Param("depth")), GP64()
	LEAQ(at(base("forms"), length("forms")), end)
	for first := 0; first < rowVectors; first += width {
		largest, one, other := zeroSums(width), base("forms"), GP64()
		loop(fmt.Sprint("forms", first), one, end, 0, func() {
			LEAQ(at(one, depth).Offset(4), other)
			row, points := counter(), base("points")
			var sums [2]vectors
			for i, form := range []reg.Register{one, other} {
				sums[i] = largest.like(Mem{Base: form}).unary(VBROADCASTSS)
			}
			loop(fmt.Sprint("depth", first), row, depth, 1, func() {
				weights := vectors{at(one, row).Offset(4), at(other, row).Offset(4)}.unary(VBROADCASTSS)
				for j := range width {
					x := load(Mem{Base: points, Disp: (first + j) * vectorBytes})
					for i, weight := range weights {
						VFMADD231PS(x, weight, sums[i][j])
					}
				}
				ADDQ(U32(plainRowBytes), points)
			})
			for j, most := range largest {
				for _, y := range (vectors{sums[0][j], sums[1][j]}).abs() {
					VMAXPS(y, most, most)
				}
			}
			LEAQ(at(other, depth).Offset(4), one)
		})
		largest.store(Mem{Base: base("largest"), Disp: first * vectorBytes})
	}
	finish()
}
