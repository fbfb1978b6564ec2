//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeTiles = tileKernels{
			combine:      combineAVX2,
			apply:        applyAVX2,
			foldRows:     foldRowsAVX2,
			choose:       chooseAVX2,
			spread:       spreadAVX2,
			broken:       brokenAVX2,
			addQuadratic: addQuadraticAVX2,
			clipLines:    clipLinesAVX2,
			unite:        uniteAVX2,
			hadamard:     hadamardAVX2,
			dotTile:      dotTileAVX2,
		}
	}
}
