//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeWaves = waveKernels{
			combineRows:   combineRowsAVX2,
			addDots:       addDotsAVX2,
			dot:           dotAVX2,
			addGramTile:   addGramTileAVX2,
			multiply:      multiplyAVX2,
			fractions:     fractionsAVX2,
			sinCos:        sinCosAVX2,
			sumHaversines: sumHaversinesAVX2,
			rotate:        rotateAVX2,
		}
	}
}
