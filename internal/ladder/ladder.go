// Package ladder fixes the rungs: the block counts at which a stage may stop. They rise by about 9%.
package ladder

import "slices"

// Top is the highest rung, some thousands of years on one core.
var Top = rungs[len(rungs)-1]

var rungs = func() []uint64 {
	var rungs []uint64
	for n := uint64(1); n < 1<<47; n += max(1, n/11) {
		rungs = append(rungs, n)
	}
	return rungs
}()

// AtLeast returns the lowest rung with at least this many blocks, or Top.
func AtLeast(blocks uint64) uint64 {
	i, _ := slices.BinarySearch(rungs, min(blocks, Top))
	return rungs[i]
}

// Above returns the rung that completing this block counts toward.
func Above(block uint64) uint64 { return AtLeast(block + 1) }

// Rungs is how many there are.
func Rungs() int { return len(rungs) }
