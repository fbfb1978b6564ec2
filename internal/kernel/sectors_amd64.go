//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeSectors = sectorKernels{bearings: bearingsAVX2, addMasses: addMassesAVX2}
	}
}
