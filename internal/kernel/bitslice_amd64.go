//go:build !purego

package kernel

func init() {
	if useAVX2 {
		activeBitslice = bitsliceKernels{
			biasedRows: biasedRowsAVX2,
			xorRows:    xorRowsAVX2,
			countRows:  countRowsAVX2,
			signedSums: signedSumsAVX2,
			anyTerm:    anyTermAVX2,
			eachTerm:   eachTermAVX2,
			pivotRows:  pivotRowsAVX2,
			addRows:    addRowsAVX2,
			topDigits:  topDigitsAVX2,
			runGates:   runGatesAVX2,

			transpose:     transposeAVX2,
			numbers:       numbersAVX2,
			countPositive: countPositiveAVX2,
		}
	}
}
