package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func init() {
	families["waves"] = []func(){combineRows, addDots, dotRows, addGramTile, multiply, fractions, sinCos, sumHaversines, rotate}
}

// waveVectors is how many vectors take each step together.
const waveVectors = 4

func roundNearest(o ...Op) { VROUNDPS(U8(8), o[0], o[1]) }

func roundDown(o ...Op) { VROUNDPS(U8(9), o[0], o[1]) }

func zeroSums(n int) vectors {
	v := make(vectors, n)
	for i := range v {
		v[i] = zero()
	}
	return v
}

// addLanes returns the sums of the lanes of four vectors. It overwrites them.
func addLanes(v vectors) reg.VecVirtual {
	sums, upper := YMM(), XMM()
	VHADDPS(v[1], v[0], sums)
	VHADDPS(v[3], v[2], v[2])
	VHADDPS(v[2], sums, sums)
	VEXTRACTF128(U8(1), sums, upper)
	VADDPS(sums.AsX(), upper, upper)
	return upper
}

// addPartialSums returns the sum of all the lanes of four vectors, in its first lane.
func addPartialSums(v vectors) reg.VecVirtual {
	sums, upper := YMM(), XMM()
	VADDPS(v[1], v[0], sums)
	VADDPS(v[3], v[2], v[2])
	VADDPS(v[2], sums, sums)
	VHADDPS(sums, sums, sums)
	VHADDPS(sums, sums, sums)
	VEXTRACTF128(U8(1), sums, upper)
	VADDSS(sums.AsX(), upper, upper)
	return upper
}

func combineRows() {
	function("combineRows", "func(dst, rows, weights []float32)")
	dst, width, rows, weights, count := base("dst"), length("dst"), base("rows"), base("weights"), length("weights")
	i := counter()
	loop("columns", i, width, numbers.SumColumns, func() {
		sums, row, j := zeroSums(rowVectors), GP64(), counter()
		LEAQ(at(rows, i), row)
		loop("row", j, count, 1, func() {
			weight := YMM()
			VBROADCASTSS(at(weights, j), weight)
			for k, x := range run(Mem{Base: row}, rowVectors) {
				VFMADD231PS(x, weight, sums[k])
			}
			LEAQ(at(row, width), row)
		})
		sums.store(at(dst, i))
	})
	finish()
}

func innerProduct(u, v, width reg.Register) reg.VecVirtual {
	partial, i := zeroSums(waveVectors), counter()
	loop("columns", i, width, waveVectors*numbers.Lanes, func() {
		xs := run(at(u, i), waveVectors)
		for k, y := range loadRun(at(v, i), waveVectors) {
			VFMADD231PS(xs[k], y, partial[k])
		}
	})
	return addPartialSums(partial)
}

func returnSum(sum reg.VecVirtual) {
	result, err := Return("sum").Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSS(sum, result.Addr)
	finish()
}

func dotRows() {
	function("dot", "func(u, v []float32) (sum float32)")
	returnSum(innerProduct(base("u"), base("v"), length("v")))
}

func addDots() {
	function("addDots", "func(sums, rows, v []float32)")
	sums, count, row, v, width := base("sums"), length("sums"), base("rows"), base("v"), length("v")
	j := counter()
	loop("row", j, count, 1, func() {
		sum := innerProduct(row, v, width)
		VADDSS(at(sums, j), sum, sum)
		VMOVSS(sum, at(sums, j))
		LEAQ(at(row, width), row)
	})
	finish()
}

func addGramTile() {
	function("addGramTile", "func(sums, a, b []float32, width, stride int)")
	width, c := scalar(Param("width")), counter()
	rowsOf := func(param string, n int) []Mem {
		rows := []Mem{at(base(param), c)}
		for len(rows) < n {
			next := GP64()
			LEAQ(at(rows[len(rows)-1].Base, width), next)
			rows = append(rows, at(next, c))
		}
		return rows
	}
	a, b := rowsOf("a", numbers.GramTileRows), rowsOf("b", numbers.GramTileColumns)
	var tile [numbers.GramTileRows]vectors
	for i := range tile {
		tile[i] = zeroSums(numbers.GramTileColumns)
	}
	loop("columns", c, width, numbers.Lanes, func() {
		xs := vectors{a[0], a[1], a[2]}.unary(VMOVUPS)
		for j := range b {
			y := load(b[j])
			for i, x := range xs {
				VFMADD231PS(x, y, tile[i][j])
			}
		}
	})
	sums, stride := base("sums"), scalar(Param("stride"))
	for _, row := range tile {
		four := addLanes(row)
		VADDPS(Mem{Base: sums}, four, four)
		VMOVUPS(four, Mem{Base: sums})
		LEAQ(at(sums, stride), sums)
	}
	finish()
}

func multiply() {
	function("multiply", "func(dst, u, v []float32)")
	dst, u, v, n, i := base("dst"), base("u"), base("v"), length("dst"), counter()
	loop("columns", i, n, numbers.SumColumns, func() {
		loadRun(at(u, i), rowVectors).with(VMULPS, run(at(v, i), rowVectors)).store(at(dst, i))
	})
	finish()
}

func fractions() {
	function("fractions", "func(values []float32)")
	values, n, i := base("values"), length("values"), counter()
	loop("columns", i, n, waveVectors*numbers.Lanes, func() {
		x := loadRun(at(values, i), waveVectors)
		x.with(VSUBPS, x.unary(roundDown)).store(at(values, i))
	})
	finish()
}

func (v vectors) halfTurns() vectors {
	rest := v.with(VSUBPS, v.unary(roundNearest))
	return rest.with(VADDPS, rest)
}

func sinCos() {
	function("sinCos", "func(sin, cos, turns []float32)")
	sin, cos, turns, n, i := base("sin"), base("cos"), base("turns"), length("turns"), counter()
	const width = 2
	loop("columns", i, n, width*numbers.Lanes, func() {
		t := loadRun(at(turns, i), width).halfTurns()
		square := t.with(VMULPS, t)
		s := square.horner(numbers.Sin[:]).with(VMULPS, t)
		twice := s.with(VADDPS, s)
		square.horner(numbers.Cos[:]).with(VMULPS, twice).store(at(sin, i))
		for k := range s {
			VFNMADD213PS(float(1), twice[k], s[k])
		}
		s.store(at(cos, i))
	})
	finish()
}

func sumHaversines() {
	function("sumHaversines", "func(u, v []float32, scale float32) (sum float32)")
	u, v, n, i := base("u"), base("v"), length("u"), counter()
	scale, partial := broadcast("scale"), zeroSums(waveVectors)
	loop("columns", i, n, waveVectors*numbers.Lanes, func() {
		// Two vectors at a time leave enough registers.
		for first := 0; first < waveVectors; first += 2 {
			x := loadRun(at(u, i).Offset(first*vectorBytes), 2)
			for k, y := range run(at(v, i).Offset(first*vectorBytes), 2) {
				VFMSUB213PS(y, scale, x[k])
			}
			t := x.halfTurns()
			for k, s := range t.with(VMULPS, t).horner(numbers.Sin[:]).with(VMULPS, t) {
				VFMADD231PS(s, s, partial[first+k])
			}
		}
	})
	returnSum(addPartialSums(partial))
}

func rotate() {
	function("rotate", "func(dst, z, cos, sin []float32, sign float32)")
	dst, z, cos, sin, n, i := base("dst"), base("z"), base("cos"), base("sin"), length("cos"), counter()
	dstImag, zImag, sign := GP64(), GP64(), broadcast("sign")
	LEAQ(at(dst, n), dstImag)
	LEAQ(at(z, n), zImag)
	loop("columns", i, n, numbers.Lanes, func() {
		re, im, c, s := load(at(z, i)), load(at(zImag, i)), load(at(cos, i)), YMM()
		VMULPS(at(sin, i), sign, s)
		turned := vectors{re, im}.by(VMULPS, c)
		VFNMADD231PS(im, s, turned[0])
		VFMADD231PS(re, s, turned[1])
		VMOVUPS(turned[0], at(dst, i))
		VMOVUPS(turned[1], at(dstImag, i))
	})
	finish()
}
