package discrepancy_test

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// The two oracles here share no method with the search, or with each other.

func rat(text string) *big.Rat {
	x, _ := new(big.Rat).SetString(text)
	return x
}

// homogeneous returns the vectors (1, x), or (1, x, |x|²).
func homogeneous(points [][]string, lifted bool) (vectors [][]*big.Rat) {
	for _, point := range points {
		v, square := []*big.Rat{big.NewRat(1, 1)}, new(big.Rat)
		for _, text := range point {
			x := rat(text)
			v = append(v, x)
			square.Add(square, new(big.Rat).Mul(x, x))
		}
		if lifted {
			v = append(v, square)
		}
		vectors = append(vectors, v)
	}
	return vectors
}

// dependence returns the signs of a linear dependence among some vectors, or nil if there is none.
func dependence(vectors [][]*big.Rat, chosen []int) (signs []int) {
	width := len(vectors[0])
	var reduced [][]*big.Rat // each followed by its coefficients
	for i, index := range chosen {
		row := slices.Concat(vectors[index], slices.Repeat([]*big.Rat{new(big.Rat)}, len(chosen)))
		row[width+i] = big.NewRat(1, 1)
		for _, earlier := range reduced {
			lead := slices.IndexFunc(earlier, func(x *big.Rat) bool { return x.Sign() != 0 })
			factor := new(big.Rat).Quo(row[lead], earlier[lead])
			for k := range row {
				if earlier[k].Sign() != 0 {
					row[k] = new(big.Rat).Sub(row[k], new(big.Rat).Mul(factor, earlier[k]))
				}
			}
		}
		if slices.ContainsFunc(row[:width], func(x *big.Rat) bool { return x.Sign() != 0 }) {
			reduced = append(reduced, row)
			continue
		}
		for _, x := range row[width:] {
			signs = append(signs, x.Sign())
		}
		return signs
	}
	return nil
}

// cuts lists, as masks, the subsets of a few points that a halfspace or a ball can hold. By Gordan's theorem those are
// the ones that no dependence has all its positive terms in and all its negative terms out of.
func cuts(points [][]string, ball bool) (masks []uint) {
	vectors := homogeneous(points, ball)
	if width := len(vectors[0]); ball {
		vectors = append(vectors, append(slices.Repeat([]*big.Rat{new(big.Rat)}, width-1), big.NewRat(1, 1)))
	}
	var forbidden [][2]uint
	for size := 2; size <= min(len(vectors), len(vectors[0])+1); size++ {
		for _, chosen := range combin.Combinations(len(vectors), size) {
			var sides [3]uint
			for i, sign := range dependence(vectors, chosen) {
				sides[1+sign] |= 1 << chosen[i]
			}
			if bits.OnesCount(sides[0]|sides[2]) == size {
				forbidden = append(forbidden, [2]uint{sides[0], sides[2]}, [2]uint{sides[2], sides[0]})
			}
		}
	}
	for mask := range uint(1) << len(points) {
		if !slices.ContainsFunc(forbidden, func(f [2]uint) bool { return f[0]&^mask == 0 && f[1]&mask == 0 }) {
			masks = append(masks, mask)
		}
	}
	return masks
}

func scoreOf(score string, red, blue, allRed, allBlue float64) float64 {
	switch score {
	case "fraction_difference":
		return red/allRed - blue/allBlue
	case "kulldorff":
		expected, term := allRed*(red+blue)/(allRed+allBlue), func(x, y float64) float64 {
			if x < 1e-9 {
				return 0
			}
			return x * math.Log(x/y)
		}
		if red <= expected {
			return 0
		}
		return term(red, expected) + term(allRed-red, allRed-expected)
	}
	return red - blue
}

func determinant(rows [][]int) (det int) {
	if len(rows) == 0 {
		return 1
	}
	for k, x := range cofactors(rows[1:], len(rows)) {
		det += x * rows[0][k]
	}
	return det
}

func cofactors(rows [][]int, width int) []int {
	normal := make([]int, width)
	for k := range normal {
		minor := make([][]int, len(rows))
		for i, row := range rows {
			minor[i] = without(row, k)
		}
		normal[k] = (1 - k%2*2) * determinant(minor)
	}
	return normal
}

func without(row []int, k int) []int { return slices.Concat(row[:k], row[k+1:]) }

// bestByHyperplanes maximises a sum of weights over the halfspaces of whole points in homogeneous coordinates, which
// must span their space. It tries the hyperplane through each few, and solves the points on it one dimension lower.
func bestByHyperplanes(vectors [][]int, weights []int) int {
	if len(vectors) == 0 {
		return 0
	}
	width, best := len(vectors[0]), math.MinInt
	for _, chosen := range combin.Combinations(len(vectors), width-1) {
		var rows [][]int
		for _, i := range chosen {
			rows = append(rows, vectors[i])
		}
		normal := cofactors(rows, width)
		drop := slices.IndexFunc(normal, func(x int) bool { return x != 0 })
		if drop < 0 {
			continue
		}
		var above, below, hope int
		var on [][]int
		var onWeights []int
		for i, v := range vectors {
			side := 0
			for k := range v {
				side += normal[k] * v[k]
			}
			switch {
			case side > 0:
				above += weights[i]
			case side < 0:
				below += weights[i]
			default:
				on, onWeights, hope = append(on, without(v, drop)), append(onWeights, weights[i]), hope+max(0, weights[i])
			}
		}
		if max(above, below)+hope > best {
			best = max(best, max(above, below)+bestByHyperplanes(on, onWeights))
		}
	}
	return best
}
