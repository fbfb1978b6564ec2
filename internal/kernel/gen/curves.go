package main

func init() {
	families["curves"] = []func(){
		mix, absPow, addAbsRows, sumsAbove, matMulTile, large, pairs, arcs, paint, countFlips,
	}
}
