package boolean

import (
	"slices"

	"github.com/mehler-mc/mehler/internal/rng"
)

// lottery draws whole numbers from a table of their law.
type lottery struct {
	least int
	table rng.Alias
}

// newLottery takes a law on least..most with one peak, near mode, by the ratio P[k+1] / P[k].
func newLottery(least, mode, most int, ratio func(k float64) float64) lottery {
	const negligible = 1e-20
	first, weights := mode, []float64{1}
	for ; first > least && weights[len(weights)-1] > negligible; first-- {
		weights = append(weights, weights[len(weights)-1]/ratio(float64(first-1)))
	}
	slices.Reverse(weights)
	for k := mode; k < most && weights[len(weights)-1] > negligible; k++ {
		weights = append(weights, float64(weights[len(weights)-1]*ratio(float64(k))))
	}
	return lottery{first, rng.NewAlias(weights)}
}

func (l lottery) at(word uint64) int { return l.least + int(l.table.At(word)) }

// heads is the number of heads among fair coins.
func heads(coins int) lottery {
	return newLottery(0, coins/2, coins, func(k float64) float64 { return (float64(coins) - k) / (k + 1) })
}

// onesAmong is the number of ones in some places of a shuffled string.
func onesAmong(places, ones, length int) lottery {
	least, most := max(0, places+ones-length), min(places, ones)
	return newLottery(least, min(most, max(least, places*ones/length)), most, func(k float64) float64 {
		return (float64(ones) - k) * (float64(places) - k) / ((k + 1) * (float64(length-ones-places) + k + 1))
	})
}
