package kernel

import (
	"math"
	"testing"
)

func TestTileTwins(t *testing.T) { compareTwins(t, activeTiles, portableTiles, tileTrials) }

// wild adds what a user's formula can give.
func (tr *trial) wild(n int) []float32 {
	values, inf := tr.floats(n), float32(math.Inf(1))
	odd := []float32{inf, -inf, float32(math.NaN()), 127.9, -140, 1e30, -1e30, 0.5, 0.25}
	for i := range values {
		if tr.IntN(20) == 0 {
			values[i] = odd[tr.IntN(len(odd))]
		}
	}
	return values
}

// keepNumbers takes all NaNs as one, since no kernel reads their bits.
func (tr *trial) keepNumbers(values []float32) {
	for i, x := range values {
		if x != x {
			values[i] = 12345
		}
	}
	tr.keepFloats(values)
}

var tileTrials = map[string]func(k tileKernels, tr *trial){
	"combine": func(k tileKernels, tr *trial) {
		dst := tr.floats(SumColumns * tr.IntN(4))
		k.combine(tr.IntN(int(OpEqual)+1), dst, tr.wild(len(dst)), tr.wild(len(dst)))
		tr.keepNumbers(dst)
	},
	"apply": func(k tileKernels, tr *trial) {
		dst := tr.floats(SumColumns * tr.IntN(4))
		k.apply(tr.IntN(int(OpSin)+1), dst, tr.wild(len(dst)))
		tr.keepNumbers(dst)
	},
	"foldRows": func(k tileKernels, tr *trial) {
		dst := tr.floats(SumColumns)
		k.foldRows(tr.IntN(int(OpMax)+1), dst, tr.wild(SumColumns*(1+tr.IntN(4))))
		tr.keepNumbers(dst)
	},
	"choose": func(k tileKernels, tr *trial) {
		dst := tr.floats(SumColumns * tr.IntN(4))
		k.choose(dst, tr.wild(len(dst)), tr.wild(len(dst)), tr.wild(len(dst)))
		tr.keepNumbers(dst)
	},
	"spread": func(k tileKernels, tr *trial) {
		dst := tr.floats(SumColumns * tr.IntN(4))
		k.spread(dst, tr.floats(len(dst)/SumColumns))
		tr.keepFloats(dst)
	},
	"broken": func(k tileKernels, tr *trial) {
		n := tr.IntN(4)
		mask := k.broken(tr.wild(n*SumColumns), tr.floats(n), tr.floats(n), tr.IntN(2) == 0)
		tr.keep(uint32(mask), uint32(mask>>32))
	},
	"addQuadratic": func(k tileKernels, tr *trial) {
		n, sums := tr.IntN(5), tr.floats(SumColumns)
		k.addQuadratic(sums, tr.floats(n*SumColumns), tr.floats(n), tr.floats(n), tr.Float32())
		tr.keepFloats(sums)
	},
	"unite": func(k tileKernels, tr *trial) {
		dst := tr.integers(Lanes*tr.IntN(5), 1<<32)
		k.unite(dst, tr.integers(len(dst), 1<<32), tr.integers(len(dst), 1<<32), -tr.Uint32N(2))
		tr.keep(dst...)
	},
	"hadamard": func(k tileKernels, tr *trial) {
		rows := tr.floats(SumColumns * tr.IntN(4))
		k.hadamard(rows, (*[SumColumns]float32)(tr.floats(SumColumns)))
		tr.keepFloats(rows)
	},
	"dotTile": func(k tileKernels, tr *trial) {
		var vectors [dotRows + dotColumns][]float64
		depth := dotLanes * tr.IntN(5)
		for i := range vectors {
			vectors[i] = guarded[float64](tr, depth)
			for j := range depth {
				vectors[i][j] = tr.NormFloat64()
			}
		}
		for _, sum := range k.dotTile(vectors, depth) {
			tr.keep(uint32(math.Float64bits(sum)), uint32(math.Float64bits(sum)>>32))
		}
	},
	"clipLines": func(k tileKernels, tr *trial) {
		n, low, high := tr.IntN(4), tr.floats(SumColumns), tr.floats(SumColumns)
		k.clipLines(low, high, tr.floats(n*SumColumns), tr.wild(n), tr.wild(n))
		tr.keepNumbers(low)
		tr.keepNumbers(high)
	},
}
