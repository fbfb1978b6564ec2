package kernel

import (
	"testing"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

func TestWaveTwins(t *testing.T) { compareTwins(t, activeWaves, portableWaves, waveTrials) }

func (tr *trial) waveWidth() int { return SumColumns * (1 + tr.IntN(3)) }

var waveTrials = map[string]func(k waveKernels, tr *trial){
	"combineRows": func(k waveKernels, tr *trial) {
		dst, weights := tr.floats(tr.waveWidth()), tr.floats(tr.IntN(6))
		k.combineRows(dst, tr.floats(len(dst)*len(weights)), weights)
		tr.keepFloats(dst)
	},
	"addDots": func(k waveKernels, tr *trial) {
		sums, v := tr.floats(tr.IntN(6)), tr.floats(tr.waveWidth())
		k.addDots(sums, tr.floats(len(sums)*len(v)), v)
		tr.keepFloats(sums)
	},
	"dot": func(k waveKernels, tr *trial) {
		n := tr.waveWidth()
		tr.keepFloats([]float32{k.dot(tr.floats(n), tr.floats(n))})
	},
	"addGramTile": func(k waveKernels, tr *trial) {
		const rows, columns = numbers.GramTileRows, numbers.GramTileColumns
		width, stride := tr.waveWidth(), columns+tr.IntN(5)
		sums := tr.floats((rows-1)*stride + columns)
		k.addGramTile(sums, tr.floats(rows*width), tr.floats(columns*width), width, stride)
		tr.keepFloats(sums)
	},
	"multiply": func(k waveKernels, tr *trial) {
		dst := tr.floats(tr.waveWidth())
		k.multiply(dst, tr.floats(len(dst)), tr.floats(len(dst)))
		tr.keepFloats(dst)
	},
	"fractions": func(k waveKernels, tr *trial) {
		values := tr.floats(tr.waveWidth())
		k.fractions(values)
		tr.keepFloats(values)
	},
	"sinCos": func(k waveKernels, tr *trial) {
		n := tr.waveWidth()
		sin, turns := tr.floats(n), tr.floats(n)
		turns[0], turns[1], turns[2] = 0.5, -2.5, 1e12
		k.sinCos(sin, turns, turns)
		tr.keepFloats(sin)
		tr.keepFloats(turns)
	},
	"sumHaversines": func(k waveKernels, tr *trial) {
		n := tr.waveWidth()
		tr.keepFloats([]float32{k.sumHaversines(tr.floats(n), tr.floats(n), 10*tr.Float32())})
	},
	"rotate": func(k waveKernels, tr *trial) {
		n := tr.waveWidth()
		dst := tr.floats(2 * n)
		k.rotate(dst, tr.floats(2*n), tr.floats(n), tr.floats(n), float32(2*tr.IntN(2)-1))
		tr.keepFloats(dst)
	},
}
