package main

func init() {
	families["curves"] = []func(){
		words, boxMuller, mix, absPow, addAbsRows, sumsAbove, matMulTile, large, pairs, arcs, paint, countFlips,
	}
}
