package kernel

import "testing"

func TestRingTwins(t *testing.T) { compareTwins(t, activeRings, portableRings, ringTrials) }

func keepRowMasks(tr *trial, masks []uint64) {
	for _, mask := range masks {
		tr.keep(uint32(mask), uint32(mask>>32))
	}
}

// partnersOf ends where the partners at the largest shift do.
func partnersOf(tr *trial, rows int) []float32 { return tr.floats(max(0, rows*ringColumns-MaxShift)) }

var ringTrials = map[string]func(k ringKernels, tr *trial){
	"ringFill": func(k ringKernels, tr *trial) {
		rows := tr.IntN(5)
		ring := tr.floats(rows * ringColumns)
		k.ringFill(ring, tr.floats(rows*SumColumns), tr.floats(rows))
		tr.keepFloats(ring)
	},
	"ringMix": func(k ringKernels, tr *trial) {
		rows := tr.IntN(5)
		dst := tr.floats(rows * SumColumns)
		k.ringMix(dst, tr.floats(rows*ringColumns), partnersOf(tr, rows), tr.floats(SumColumns), tr.floats(SumColumns))
		tr.keepFloats(dst)
	},
	"ringDots": func(k ringKernels, tr *trial) {
		rows, sums := tr.IntN(9), tr.floats(SumColumns)
		k.ringDots(sums, tr.floats(rows*ringColumns), partnersOf(tr, rows), tr.floats(rows))
		tr.keepFloats(sums)
	},
	"ringExtremes": func(k ringKernels, tr *trial) {
		rows, extremes := tr.IntN(9), tr.floats(len(Extremes{}))
		k.ringExtremes(extremes, tr.floats(rows*ringColumns), partnersOf(tr, rows))
		tr.keepFloats(extremes)
	},
	"ringCuts": func(k ringKernels, tr *trial) {
		masks := guarded[uint64](tr, tr.IntN(6))
		k.ringCuts(masks, tr.floats(len(masks)*ringColumns), partnersOf(tr, len(masks)), tr.floats(len(masks)), tr.floats(len(Frame{})))
		keepRowMasks(tr, masks)
	},
	"largestForms": func(k ringKernels, tr *trial) {
		depth, largest := 1+tr.IntN(6), tr.floats(SumColumns)
		k.largestForms(largest, tr.floats(depth*SumColumns), tr.floats(2*tr.IntN(4)*(depth+1)), depth)
		tr.keepFloats(largest)
	},
	"within": func(k ringKernels, tr *trial) {
		masks := guarded[uint64](tr, tr.IntN(6))
		k.within(masks, tr.floats(len(masks)*SumColumns), tr.floats(SumColumns), tr.floats(SumColumns))
		keepRowMasks(tr, masks)
	},
}
