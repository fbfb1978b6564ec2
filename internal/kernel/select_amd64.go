//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func fastest() kernels {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasPOPCNT {
		return portable
	}
	return kernels{
		name:       "avx2",
		words:      wordsAVX2,
		boxMuller:  boxMullerAVX2,
		mix:        mixAVX2,
		absPow:     absPowAVX2,
		addAbsRows: addAbsRowsAVX2,
		sumsAbove:  sumsAboveAVX2,
		matMulTile: matMulTileAVX2,
		large:      largeAVX2,
		pairs:      pairsAVX2,
		arcs:       arcsAVX2,
		paint:      paintAVX2,
		countFlips: countFlipsAVX2,
	}
}
