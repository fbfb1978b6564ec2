package kernel

import (
	"math"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

//go:generate env GOFLAGS=-tags=purego FAMILY=waves go run -C gen . -out ../waves_avx2_amd64.s -stubs ../waves_avx2_amd64.go -pkg kernel

// waveKernels is one implementation of the family that finds periodic signals in rows of samples.
// Every row's length is a multiple of SumColumns, and angles are in turns.
type waveKernels struct {
	combineRows   func(dst, rows, weights []float32)
	addDots       func(sums, rows, v []float32)
	dot           func(u, v []float32) (sum float32)
	addGramTile   func(sums, a, b []float32, width, stride int)
	multiply      func(dst, u, v []float32)
	fractions     func(values []float32)
	sinCos        func(sin, cos, turns []float32)
	sumHaversines func(u, v []float32, scale float32) (sum float32)
	rotate        func(dst, z, cos, sin []float32, sign float32)
}

var portableWaves = waveKernels{
	combineRows:   combineRowsGo,
	addDots:       addDotsGo,
	dot:           dotGo,
	addGramTile:   addGramTileGo,
	multiply:      multiplyGo,
	fractions:     fractionsGo,
	sinCos:        sinCosGo,
	sumHaversines: sumHaversinesGo,
	rotate:        rotateGo,
}

var activeWaves = portableWaves

func wholeRow(row []float32) int {
	require(len(row) > 0 && len(row)%SumColumns == 0, "waves work in whole rows")
	return len(row)
}

// Fractions replaces each x by x − ⌊x⌋, which rounds to 1 just below 0.
func Fractions(values []float32) { activeWaves.fractions(values[:wholeRow(values)]) }

func fractionsGo(values []float32) {
	for i, x := range values {
		values[i] = x - float32(math.Floor(float64(x)))
	}
}

// halfTurns reduces an angle to −1..1, where the polynomials give the sine and cosine of half of it.
func halfTurns(turns float32) float32 {
	rest := turns - float32(math.RoundToEven(float64(turns)))
	return rest + rest
}

func halfSine(t float32) float32 { return t * horner(numbers.Sin[:], float32(t*t)) }

// SinCos takes the sines and cosines of angles, within 1e-6. Either result may replace the angles.
func SinCos(sin, cos, turns []float32) {
	n := wholeRow(turns)
	activeWaves.sinCos(sin[:n], cos[:n], turns)
}

func sinCosGo(sin, cos, turns []float32) {
	for i, x := range turns {
		t := halfTurns(x)
		s := float32(halfSine(t))
		sin[i], cos[i] = (s+s)*horner(numbers.Cos[:], float32(t*t)), fma(-(s+s), s, 1)
	}
}

// SumCosines adds up the cosines of the angles scale·u − v.
func SumCosines(u, v []float32, scale float32) float32 {
	n := wholeRow(u)
	return float32(n) - float32(2*activeWaves.sumHaversines(u, v[:n], scale))
}

// sumHaversinesGo returns the sum of the half-angles' squared sines.
func sumHaversinesGo(u, v []float32, scale float32) float32 {
	var sums partialSums
	for i, x := range u {
		s := float32(halfSine(halfTurns(fma(x, scale, -v[i]))))
		sums[i%len(sums)] = fma(s, s, sums[i%len(sums)])
	}
	return sums.total()
}

// Rotate sets dst to z·(cos + i·sign·sin). Both hold a row of real parts and then a row of imaginary parts.
func Rotate(dst, z, cos, sin []float32, sign float32) {
	n := wholeRow(cos)
	activeWaves.rotate(dst[:2*n], z[:2*n], cos, sin[:n], sign)
}

func rotateGo(dst, z, cos, sin []float32, sign float32) {
	for i, c := range cos {
		re, im, s := z[i], z[len(cos)+i], float32(sign*sin[i])
		dst[i], dst[len(cos)+i] = fma(-im, s, float32(re*c)), fma(re, s, float32(im*c))
	}
}
