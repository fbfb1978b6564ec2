//go:build !purego

package kernel

func init() {
	if useAVX2 {
		active = kernels{
			mix:         mixAVX2,
			absPow:      absPowAVX2,
			addAbsRows:  addAbsRowsAVX2,
			addRootRows: addRootRowsAVX2,
			sumsAbove:   sumsAboveAVX2,
			matMulTile:  matMulTileAVX2,
			large:       largeAVX2,
			pairs:       pairsAVX2,
			arcs:        arcsAVX2,
			paint:       paintAVX2,
			countFlips:  countFlipsAVX2,
		}
	}
}
