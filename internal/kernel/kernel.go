// Package kernel holds the vector kernels. Each has a plain Go twin, named with a Go suffix, that gives
// the same bits as the AVX2 version. The twin is the specification, and runs wherever AVX2 does not.
//
// The exported functions check sizes, since assembly does not. In the twins every product that must be
// rounded is wrapped in float32(), which stops the compiler from fusing it.
package kernel

import "github.com/mehler-mc/mehler/internal/kernel/numbers"

//go:generate env GOFLAGS=-tags=purego go run -C gen . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel

// Sizes that callers lay out their tiles by.
const (
	Lanes        = numbers.Lanes
	NormalBatch  = numbers.NormalBatch
	TileRows     = numbers.TileRows
	PanelColumns = numbers.PanelColumns
	SumColumns   = numbers.SumColumns
	Turn         = numbers.Turn
)

// kernels is one implementation of every kernel.
type kernels struct {
	name       string
	words      func(state *Generator, dst []float32)
	boxMuller  func(values []float32) (done int)
	mix        func(dst, u, v []float32, a, b float32)
	absPow     func(values []float32, p, log2Scale float32)
	addAbsRows func(sums, rows []float32, shift float32)
	sumsAbove  func(masks []uint64, table []float32, starts []uint32, terms int, threshold float32)
	matMulTile func(c, a, b []float32, depth, aStride, cStride int)
	large      func(entries []uint32, values, thresholds []float32, width int) (count int)
	pairs      func(out *pairBuffers, in *pairInputs, entries []uint32) (used, count int)
	arcs       func(start, length, plane []uint32, u, v, t []float32, rotate, fold uint32)
	paint      func(masks, start, length, plane []uint32, offsets *[Lanes]uint32, toggle bool)
	countFlips func(counts *[Lanes]uint32, masks, base []uint32) (baseBits int)
}

var portable = kernels{
	name:       "portable",
	words:      wordsGo,
	boxMuller:  boxMullerGo,
	mix:        mixGo,
	absPow:     absPowGo,
	addAbsRows: addAbsRowsGo,
	sumsAbove:  sumsAboveGo,
	matMulTile: matMulTileGo,
	large:      largeGo,
	pairs:      pairsGo,
	arcs:       arcsGo,
	paint:      paintGo,
	countFlips: countFlipsGo,
}

var active = fastest()

// Name tells which kernels are in use: "avx2" or "portable".
func Name() string { return active.name }

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}
