package boolean

import (
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/rng"
)

// words deals out a stream's bits 64 at a time, faster than its scalar generator.
type words struct {
	stream *rng.Stream
	rows   [64]cube.Row
	left   uint
}

func (w *words) next() uint64 {
	if w.left == 0 {
		w.refill()
	}
	w.left--
	return w.rows[w.left/4%64][w.left%4]
}

func (w *words) refill() {
	w.stream.Rows(w.rows[:])
	w.left = 4 * uint(len(w.rows))
}

const guideBits = 10

// lottery draws whole numbers by inverting their distribution, which it holds to about 2^−53.
type lottery struct {
	least int
	// bounds has the last word that gives each number, and guide where to start looking by a word's top bits.
	bounds []uint64
	guide  [1 << guideBits]int32
}

// newLottery takes a law on least..most with one peak, near mode, by the ratio P[k+1] / P[k].
func newLottery(least, mode, most int, ratio func(k float64) float64) *lottery {
	const negligible = 1e-20
	l, weights, total := &lottery{least: mode}, []float64{1}, 0.0
	for ; l.least > least && weights[len(weights)-1] > negligible; l.least-- {
		weights = append(weights, weights[len(weights)-1]/ratio(float64(l.least-1)))
	}
	slices.Reverse(weights)
	for k := mode; k < most && weights[len(weights)-1] > negligible; k++ {
		weights = append(weights, float64(weights[len(weights)-1]*ratio(float64(k))))
	}
	for i, weight := range weights {
		total += weight
		weights[i] = total
	}
	for _, below := range weights {
		if below/total < 1 {
			l.bounds = append(l.bounds, uint64(math.Ldexp(below/total, 64)))
		}
	}
	l.bounds = append(l.bounds, math.MaxUint64)
	for top := range l.guide {
		start, _ := slices.BinarySearch(l.bounds, uint64(top)<<(64-guideBits))
		l.guide[top] = int32(start)
	}
	return l
}

func (l *lottery) draw(word uint64) int {
	i := l.guide[word>>(64-guideBits)]
	for l.bounds[i] < word {
		i++
	}
	return l.least + int(i)
}

// heads is the number of heads among fair coins.
func heads(coins int) *lottery {
	return newLottery(0, coins/2, coins, func(k float64) float64 { return (float64(coins) - k) / (k + 1) })
}

// onesAmong is the number of ones in some places of a shuffled string.
func onesAmong(places, ones, length int) *lottery {
	least, most := max(0, places+ones-length), min(places, ones)
	return newLottery(least, min(most, max(least, places*ones/length)), most, func(k float64) float64 {
		return (float64(ones) - k) * (float64(places) - k) / ((k + 1) * (float64(length-ones-places) + k + 1))
	})
}
