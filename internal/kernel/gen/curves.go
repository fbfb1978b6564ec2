package main

func init() {
	families["curves"] = []func(){
		mix, absPow, addAbsRows, addRootRows, sumsAbove, matMulTile, large, pairs, arcs, paint, countFlips,
	}
}
