package kernel

//go:generate env GOFLAGS=-tags=purego FAMILY=tiles go run -C gen . -out ../tiles_avx2_amd64.s -stubs ../tiles_avx2_amd64.go -pkg kernel

// tileKernels is one implementation of the family that works on rows of SumColumns points.
type tileKernels struct {
	combine      func(op int, dst, a, b []float32)
	apply        func(op int, dst, a []float32)
	foldRows     func(op int, dst, rows []float32)
	choose       func(dst, condition, a, b []float32)
	spread       func(dst, values []float32)
	broken       func(rows, lower, upper []float32, parity bool) (mask uint64)
	addQuadratic func(sums, rows, squares, slopes []float32, shift float32)
	clipLines    func(low, high, rows, lower, upper []float32)
	hadamard     func(rows []float32, factors *[SumColumns]float32)
	unite        func(dst, a, b []uint32, flip uint32)
	dotTile      func(vectors [dotRows + dotColumns][]float64, depth int) [dotRows * dotColumns]float64
}

var portableTiles = tileKernels{
	combine:      combineGo,
	apply:        applyGo,
	foldRows:     foldRowsGo,
	choose:       chooseGo,
	spread:       spreadGo,
	broken:       brokenGo,
	addQuadratic: addQuadraticGo,
	clipLines:    clipLinesGo,
	unite:        uniteGo,
	hadamard:     hadamardGo,
	dotTile:      dotTileGo,
}

var activeTiles = portableTiles
