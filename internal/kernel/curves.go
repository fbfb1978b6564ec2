package kernel

//go:generate env GOFLAGS=-tags=purego FAMILY=curves go run -C gen . -out ../curves_avx2_amd64.s -stubs ../curves_avx2_amd64.go -pkg kernel

// kernels is one implementation of the family that projects vectors and cuts curves.
type kernels struct {
	mix         func(dst, u, v []float32, a, b float32)
	absPow      func(values []float32, p, log2Scale float32)
	addAbsRows  func(sums, rows []float32, shift float32)
	addRootRows func(sums, rows []float32, shift float32)
	sumsAbove   func(masks []uint64, table []float32, starts []uint32, terms int, threshold float32)
	matMulTile  func(c, a, b []float32, depth, aStride, cStride int)
	large       func(entries []uint32, values, thresholds []float32, width int) (count int)
	pairs       func(out *pairBuffers, in *pairInputs, entries []uint32) (used, count int)
	arcs        func(start, length, plane []uint32, u, v, t []float32, rotate, fold uint32)
	paint       func(masks, start, length, plane []uint32, offsets *[Lanes]uint32, toggle bool)
	countFlips  func(counts *[Lanes]uint32, masks, base []uint32) (baseBits int)
}

var portable = kernels{
	mix:         mixGo,
	absPow:      absPowGo,
	addAbsRows:  addAbsRowsGo,
	addRootRows: addRootRowsGo,
	sumsAbove:   sumsAboveGo,
	matMulTile:  matMulTileGo,
	large:       largeGo,
	pairs:       pairsGo,
	arcs:        arcsGo,
	paint:       paintGo,
	countFlips:  countFlipsGo,
}

var active = portable
