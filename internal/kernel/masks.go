package kernel

import (
	"math/bits"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

// GridPoints is the number of equally spaced angles in a mask.
const GridPoints = Turn >> numbers.GridShift

// Paint marks the grid points that lie on the arcs. Each plane has Lanes masks, one for each offset of the grid.
// With toggle, a point on an even number of arcs ends up unmarked.
func Paint(masks []uint32, arcs Arcs, offsets *[Lanes]uint32, toggle bool) {
	active.paint(masks[:arcs.planes*Lanes], arcs.start, arcs.length, arcs.plane, offsets, toggle)
}

func paintGo(masks, start, length, plane []uint32, offsets *[Lanes]uint32, toggle bool) {
	const step = 1 << numbers.GridShift
	for i := range start {
		for lane, offset := range offsets {
			from := (start[i] + (step - 1) - offset) % Turn
			first, end := from/step, (from+length[i])/step
			mask := bits.RotateLeft32(1<<(end-first)-1, int(first))
			if toggle {
				masks[int(plane[i])*Lanes+lane] ^= mask
			} else {
				masks[int(plane[i])*Lanes+lane] |= mask
			}
		}
	}
}

// CountFlips counts, for each lane, the bits where a plane's mask differs from its first mask in base.
// It returns the number of bits set in those first masks.
func CountFlips(counts *[Lanes]uint32, masks, base []uint32) int {
	require(len(masks)%Lanes == 0, "masks come in whole vectors")
	return active.countFlips(counts, masks, base[:len(masks)])
}

func countFlipsGo(counts *[Lanes]uint32, masks, base []uint32) (baseBits int) {
	*counts = [Lanes]uint32{}
	for i := 0; i < len(masks); i += Lanes {
		baseBits += bits.OnesCount32(base[i])
		for lane := range Lanes {
			counts[lane] += uint32(bits.OnesCount32(masks[i+lane] ^ base[i]))
		}
	}
	return baseBits
}
