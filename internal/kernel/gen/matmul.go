package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func matMulTile() {
	function("matMulTile", "func(c, a, b []float32, depth, aStride, cStride int)")
	const width = numbers.PanelColumns / numbers.Lanes
	b, depth, stride, d := base("b"), scalar(Param("depth")), scalar(Param("aStride")), counter()

	var rows [numbers.TileRows]Mem
	var sums [numbers.TileRows]vectors
	row := base("a")
	for r := range rows {
		rows[r] = at(row, d)
		if r+1 < len(rows) {
			next := GP64()
			LEAQ(at(row, stride), next)
			row = next
		}
		for range width {
			sums[r] = append(sums[r], zero())
		}
	}

	loop("depth", d, depth, 1, func() {
		panel := loadRun(Mem{Base: b}, width)
		for r := range rows {
			x := YMM()
			VBROADCASTSS(rows[r], x)
			for j := range panel {
				VFMADD231PS(panel[j], x, sums[r][j])
			}
		}
		ADDQ(U8(width*vectorBytes), b)
	})

	c, cStride := base("c"), scalar(Param("cStride"))
	for r := range sums {
		sums[r].store(Mem{Base: c})
		LEAQ(at(c, cStride), c)
	}
	finish()
}
