package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const literalBytes = 8

// rowAt addresses the row whose start is stored at an address.
func rowAt(rows reg.Register, start Mem) Mem {
	word := GP64()
	MOVL(start, word.As32())
	return Mem{Base: rows, Index: word, Scale: 8}
}

func loadLiteral(rows reg.Register, literal Mem) reg.VecVirtual {
	holds := YMM()
	VPBROADCASTD(literal.Offset(4), holds)
	VPXOR(rowAt(rows, literal), holds, holds)
	return holds
}

// overTerms runs body for each term. That calls overLiterals, once.
func overTerms(body func(overLiterals func(use func(holds reg.VecVirtual)))) {
	rows, literals, ends, i := base("rows"), base("literals"), base("ends"), counter()
	loop("term", ends, endOf("ends", ends, 2), 4, func() {
		end := GP64()
		MOVL(Mem{Base: ends}, end.As32())
		body(func(use func(reg.VecVirtual)) {
			loop("literal", i, end, 1, func() { use(loadLiteral(rows, Mem{Base: literals, Index: i, Scale: literalBytes})) })
		})
	})
}

func anyTerm() {
	function("anyTerm", "func(dst *Row, rows []Row, literals []Literal, ends []uint32)")
	some, full := zero(), fullRow()
	overTerms(func(overLiterals func(func(reg.VecVirtual))) {
		all := load(full)
		overLiterals(func(holds reg.VecVirtual) { VPAND(holds, all, all) })
		VPOR(all, some, some)
	})
	VMOVDQU(some, Mem{Base: scalar(Param("dst"))})
	finish()
}

func eachTerm() {
	function("eachTerm", "func(all, allButOne, rows []Row, literals []Literal, ends []uint32)")
	alls, allButOnes, full := base("all"), base("allButOne"), fullRow()
	overTerms(func(overLiterals func(func(reg.VecVirtual))) {
		all, nearly := load(full), load(full) // at most one fails
		overLiterals(func(holds reg.VecVirtual) {
			VPAND(holds, nearly, nearly)
			VPOR(all, nearly, nearly)
			VPAND(holds, all, all)
		})
		VPXOR(all, nearly, nearly)
		VMOVDQU(all, Mem{Base: alls})
		VMOVDQU(nearly, Mem{Base: allButOnes})
		ADDQ(U8(vectorBytes), alls)
		ADDQ(U8(vectorBytes), allButOnes)
	})
	finish()
}

// addRows takes 16 literals at a time through a tree of carry-save adders, so that only one carry in 16 has to ripple.
func addRows() {
	function("addRows", "func(planes, rows []Row, literals []Literal)")
	const depth = 4
	planes, rows, literals := base("planes"), base("rows"), base("literals")
	top, end := endOf("planes", planes, 5), endOf("literals", literals, 3)
	ripple := func(name string, carry Op, from int) {
		plane := GP64()
		LEAQ(Mem{Base: planes, Disp: from * vectorBytes}, plane)
		loop(name, plane, top, vectorBytes, func() {
			digit := loadRun(Mem{Base: plane}, 1)
			digit.by(xor, carry).store(Mem{Base: plane})
			VPAND(digit[0], carry, carry)
		})
	}

	lastGroup := GP64()
	LEAQ(Mem{Base: end, Disp: -(1<<depth - 1) * literalBytes}, lastGroup)
	CMPQ(literals, lastGroup)
	JGE(LabelRef("rest"))
	low := loadRun(Mem{Base: planes}, depth)
	// carryOf adds 2^level literals to the planes below level.
	var carryOf func(level, first int) Op
	carryOf = func(level, first int) Op {
		if level == 0 {
			return loadLiteral(rows, Mem{Base: literals, Disp: first * literalBytes})
		}
		a, b, digit, odd := carryOf(level-1, first), carryOf(level-1, first+1<<(level-1)), low[level-1], YMM()
		VPXOR(a, b, odd)
		VPAND(b, a, a)
		VPAND(odd, digit, b)
		VPXOR(odd, digit, digit)
		VPOR(b, a, a)
		return a
	}
	loop("group", literals, lastGroup, literalBytes<<depth, func() { ripple("high", carryOf(depth, 0), depth) })
	low.store(Mem{Base: planes})

	Label("rest")
	loop("single", literals, end, literalBytes, func() { ripple("all", carryOf(0, 0), 0) })
	finish()
}

func runGates() {
	function("runGates", "func(rows []Row, gates []gate)")
	const gateBytes = 20
	rows, gates, end := base("rows"), base("gates"), length("gates")
	IMUL3Q(U8(gateBytes), end, end)
	ADDQ(gates, end)
	loop("gate", gates, end, gateBytes, func() {
		operand := func(i int) Mem { return rowAt(rows, Mem{Base: gates, Disp: 4 * i}) }
		loadRun(operand(4), 1).by(xor, operand(3)).by(and, operand(2)).by(xor, operand(1)).store(operand(0))
	})
	finish()
}
