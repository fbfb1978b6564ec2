//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeRings = ringKernels{
			ringFill:     ringFillAVX2,
			ringMix:      ringMixAVX2,
			ringDots:     ringDotsAVX2,
			ringExtremes: ringExtremesAVX2,
			ringCuts:     ringCutsAVX2,
			within:       withinAVX2,
			largestForms: largestFormsAVX2,
		}
	}
}
