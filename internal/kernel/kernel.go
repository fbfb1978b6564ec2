// Package kernel holds the vector kernels. Each has a plain Go twin, named with a Go suffix, that gives
// the same bits as the AVX2 version. The twin is the specification, and runs wherever AVX2 does not.
//
// Kernels come in families. Each has a table, which an init function fills with the assembly where it can run.
//
// The exported functions check sizes, since assembly does not. In the twins every product that must be
// rounded is wrapped in float32(), which stops the compiler from fusing it.
package kernel

import "github.com/mehler-mc/mehler/internal/kernel/numbers"

// Sizes that callers lay out their tiles by.
const (
	Lanes        = numbers.Lanes
	NormalBatch  = numbers.NormalBatch
	TileRows     = numbers.TileRows
	PanelColumns = numbers.PanelColumns
	SumColumns   = numbers.SumColumns
	Turn         = numbers.Turn
)

// Name tells which kernels are in use: "avx2" or "portable".
func Name() string {
	if useAVX2 {
		return "avx2"
	}
	return "portable"
}

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

func require(ok bool, what string) {
	if !ok {
		panic("kernel: " + what)
	}
}
