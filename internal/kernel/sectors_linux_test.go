package kernel

import (
	"math"
	"testing"
)

func TestSectorTwins(t *testing.T) {
	doubles := func(tr *trial, n int) []float64 {
		values := guarded[float64](tr, n)
		for i, x := range tr.floats(n) {
			values[i] = float64(x) / 3
		}
		return values
	}
	compareTwins(t, activeSectors, portableSectors, map[string]func(sectorKernels, *trial){
		"bearings": func(k sectorKernels, tr *trial) {
			n, ratio := sectorStep*tr.IntN(100), float64(tr.IntN(2))
			sectorOf := guarded[uint32](tr, n)
			k.bearings(sectorOf, doubles(tr, n), doubles(tr, n), doubles(tr, n), ratio*tr.NormFloat64(), ratio*tr.NormFloat64(), 0.1, 8<<tr.IntN(12))
			tr.keep(sectorOf...)
		},
		"addMasses": func(k sectorKernels, tr *trial) {
			n := sectorStep * tr.IntN(30)
			sums, masses := guarded[Mass](tr, 9), guarded[Mass](tr, n)
			for i := range masses {
				masses[i] = Mass{tr.Float64(), tr.Float64()}
			}
			k.addMasses(sums, tr.integers(n, 9), masses)
			for _, sum := range sums {
				gain, loss := math.Float64bits(sum.Gain), math.Float64bits(sum.Loss)
				tr.keep(uint32(gain), uint32(gain>>32), uint32(loss), uint32(loss>>32))
			}
		},
	})
}
