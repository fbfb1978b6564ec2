package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func TestCurveTwins(t *testing.T) { compareTwins(t, active, portable, curveTrials) }

var curveTrials = map[string]func(k kernels, tr *trial){
	"mix": func(k kernels, tr *trial) {
		n := SumColumns * tr.IntN(5)
		dst := tr.floats(n)
		k.mix(dst, tr.floats(n), tr.floats(n), tr.Float32(), -tr.Float32())
		tr.keepFloats(dst)
	},
	"absPow": func(k kernels, tr *trial) {
		values := tr.floats(SumColumns * tr.IntN(5))
		k.absPow(values, float32(math.Exp(2*tr.NormFloat64())), 20*tr.Float32()-10)
		tr.keepFloats(values)
	},
	"addAbsRows": func(k kernels, tr *trial) {
		sums := tr.floats(SumColumns)
		k.addAbsRows(sums, tr.floats(SumColumns*tr.IntN(9)), -tr.Float32())
		tr.keepFloats(sums)
	},
	"addRootRows": func(k kernels, tr *trial) {
		sums := tr.floats(SumColumns)
		k.addRootRows(sums, tr.floats(SumColumns*tr.IntN(9)), -tr.Float32())
		tr.keepFloats(sums)
	},
	"sumsAbove": func(k kernels, tr *trial) {
		masks, terms := guarded[uint64](tr, tr.IntN(6)), 1+tr.IntN(5)
		k.sumsAbove(masks, tr.floats(SumColumns+9), tr.integers(len(masks)*terms, 10), terms, float32(tr.IntN(2)))
		for _, mask := range masks {
			tr.keep(uint32(mask), uint32(mask>>32))
		}
	},
	"matMulTile": func(k kernels, tr *trial) {
		depth, cStride := 1+tr.IntN(40), PanelColumns*(1+tr.IntN(3))
		aStride, c := depth+tr.IntN(3), tr.floats((TileRows-1)*cStride+PanelColumns)
		k.matMulTile(c, tr.floats((TileRows-1)*aStride+depth), tr.floats(depth*PanelColumns), depth, aStride, cStride)
		tr.keepFloats(c)
	},
	"large and pairs": func(k kernels, tr *trial) {
		rows := 1 + tr.IntN(7)
		s := NewScanner(Lanes<<tr.IntN(4), 1<<tr.IntN(3), rows)
		s.in.values, s.in.thresholds = tr.floats(rows*s.width), tr.floats(rows)
		const size = numbers.ArcBatch
		out := pairBuffers{tr.floats(size), tr.floats(size), tr.floats(size), tr.integers(size, 1)}
		entries := tr.integers(rows*s.width, 1)
		entries = entries[:k.large(entries, s.in.values, s.in.thresholds, s.width)]
		tr.keep(entries...)
		for len(entries) > 0 {
			used, count := k.pairs(&out, &s.in, entries)
			entries = entries[used:]
			tr.keepFloats(slices.Concat(out.u[:count], out.v[:count], out.t[:count]))
			tr.keep(out.plane[:count]...)
		}
	},
	"arcs": func(k kernels, tr *trial) {
		n := 2 * Lanes * tr.IntN(20)
		start, length, plane := tr.integers(n, 1), tr.integers(n, 1), tr.integers(n, 1<<32)
		k.arcs(start, length, plane, tr.floats(n), tr.floats(n), tr.floats(n), tr.Uint32N(Turn), tr.Uint32N(2))
		tr.keep(slices.Concat(start, length, plane)...)
	},
	"paint": func(k kernels, tr *trial) {
		n, masks := tr.IntN(30), tr.integers(20*Lanes, 1)
		length := tr.integers(n, Turn)
		for i := 0; i < n; i += 5 {
			length[i] = Turn * tr.Uint32N(2)
		}
		k.paint(masks, tr.integers(n, 1<<32), length, tr.integers(n, 20), (*[Lanes]uint32)(tr.integers(Lanes, Turn)), tr.IntN(2) == 0)
		tr.keep(masks...)
	},
	"countFlips": func(k kernels, tr *trial) {
		n, counts := Lanes*tr.IntN(100), tr.integers(Lanes, 9)
		masks, base := tr.integers(n, 1<<32), tr.integers(n, 1<<(32*tr.IntN(2)))
		for i := 0; i < n; i += 4 {
			masks[i] = math.MaxUint32
		}
		tr.keep(uint32(k.countFlips((*[Lanes]uint32)(counts), masks, base)))
		tr.keep(counts...)
	},
}
