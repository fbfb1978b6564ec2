// Command gen writes the AVX2 kernels. The Go twins in the parent package say what each one computes.
package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func main() {
	Package("github.com/mehler-mc/mehler/internal/kernel")
	ConstraintExpr("!purego")

	words()
	boxMuller()
	mix()
	absPow()
	addAbsRows()
	sumsAbove()
	matMulTile()
	large()
	pairs()
	arcs()
	paint()
	countFlips()

	Generate()
}
