package kernel

import "testing"

func TestRingTwins(t *testing.T) { compareTwins(t, activeRings, portableRings, ringTrials) }

func keepRowMasks(tr *trial, masks []uint64) {
	for _, mask := range masks {
		tr.keep(uint32(mask), uint32(mask>>32))
	}
}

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
		k.ringMix(dst, tr.floats(rows*ringColumns), tr.floats(SumColumns), tr.floats(SumColumns), tr.IntN(MaxShift+1))
		tr.keepFloats(dst)
	},
	"ringDots": func(k ringKernels, tr *trial) {
		rows, sums := tr.IntN(9), tr.floats(SumColumns)
		k.ringDots(sums, tr.floats(rows*ringColumns), tr.floats(rows), tr.IntN(MaxShift+1))
		tr.keepFloats(sums)
	},
	"ringExtremes": func(k ringKernels, tr *trial) {
		extremes := tr.floats(len(Extremes{}))
		k.ringExtremes(extremes, tr.floats(tr.IntN(9)*ringColumns), tr.IntN(MaxShift+1))
		tr.keepFloats(extremes)
	},
	"ringCuts": func(k ringKernels, tr *trial) {
		masks := guarded[uint64](tr, tr.IntN(6))
		k.ringCuts(masks, tr.floats(len(masks)*ringColumns), tr.floats(len(masks)), tr.floats(len(Frame{})), tr.IntN(MaxShift+1))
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
