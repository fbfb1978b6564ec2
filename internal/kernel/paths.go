package kernel

import (
	"math"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

//go:generate env GOFLAGS=-tags=purego FAMILY=paths go run -C gen . -out ../paths_avx2_amd64.s -stubs ../paths_avx2_amd64.go -pkg kernel

// Paths is the number of points that are built side by side, one coordinate at a time.
const Paths = numbers.Paths

// PathRow holds one float64 for each path.
type PathRow [Paths]float64

// pathKernels is one implementation of the family that draws truncated normals and weighs them.
type pathKernels struct {
	fold      func(dst *PathRow, shifts *[Paths]uint64, point, set uint64)
	widen     func(dst *PathRow, x *[Paths]float32)
	combine   func(dst *PathRow, coefficients []float64, rows []PathRow)
	quadratic func(sums, x *PathRow, a, b float64)
	clip      func(from, to, centre *PathRow, lower, upper float64)
	breaches  func(counts, move *PathRow, rows []PathRow, slopes, lower, upper []float64)
	tails     func(dst, t *PathRow)
	split     func(c *Cut, uniform *PathRow) (hard uint32)
	addLogs   func(dst, sums, x *PathRow)
	quantiles func(dst, tails *PathRow)
	exps      func(x *PathRow, shift float64)
}

var portablePaths = pathKernels{
	fold:      pathFoldGo,
	widen:     pathWidenGo,
	combine:   pathCombineGo,
	quadratic: pathQuadraticGo,
	clip:      pathClipGo,
	breaches:  pathBreachesGo,
	tails:     pathTailsGo,
	split:     pathSplitGo,
	addLogs:   pathAddLogsGo,
	quantiles: pathQuantilesGo,
	exps:      pathExpsGo,
}

var activePaths = portablePaths

// Fold sets r to the tent map |2t − 1| of t = point + shift, which are fractions of 2^64. With rising, t is first moved
// to the upper half, which gives 2t mod 1. The results are strictly between 0 and 1.
func (r *PathRow) Fold(shifts *[Paths]uint64, point uint64, rising bool) {
	set := uint64(numbers.OneBits64 | 1)
	if rising {
		set |= 1 << 51
	}
	activePaths.fold(r, shifts, point, set)
}

func pathFoldGo(dst *PathRow, shifts *[Paths]uint64, point, set uint64) {
	for i, shift := range shifts {
		dst[i] = 2 * math.Abs(math.Float64frombits((point+shift)>>12|set)-1.5)
	}
}

// Widen sets r to the first values of x.
func (r *PathRow) Widen(x []float32) { activePaths.widen(r, (*[Paths]float32)(x)) }

func pathWidenGo(dst *PathRow, x *[Paths]float32) {
	for i := range x {
		dst[i] = float64(x[i])
	}
}

// Combine sets r to the sum of the first rows, each times its coefficient.
func (r *PathRow) Combine(coefficients []float64, rows []PathRow) {
	activePaths.combine(r, coefficients, rows[:len(coefficients)])
}

func pathCombineGo(dst *PathRow, coefficients []float64, rows []PathRow) {
	var sums PathRow
	for j, c := range coefficients {
		for i, x := range &rows[j] {
			sums[i] = math.FMA(c, x, sums[i])
		}
	}
	*dst = sums
}

// AddQuadratic adds a·x² + b·x to r.
func (r *PathRow) AddQuadratic(x *PathRow, a, b float64) { activePaths.quadratic(r, x, a, b) }

func pathQuadraticGo(sums, x *PathRow, a, b float64) {
	for i, y := range x {
		sums[i] = math.FMA(math.FMA(y, a, b), y, sums[i])
	}
}

// CountBreaches sets r to the number of j for which rows[j] + slopes[j]·move is below lower[j] or above upper[j].
func (r *PathRow) CountBreaches(move *PathRow, rows []PathRow, slopes, lower, upper []float64) {
	activePaths.breaches(r, move, rows, slopes[:len(rows)], lower[:len(rows)], upper[:len(rows)])
}

func pathBreachesGo(counts, move *PathRow, rows []PathRow, slopes, lower, upper []float64) {
	*counts = PathRow{}
	for j := range rows {
		for i, x := range &rows[j] {
			if y := math.FMA(move[i], slopes[j], x); y < lower[j] || y > upper[j] {
				counts[i]++
			}
		}
	}
}

// Exp replaces each x by PathExp(x + shift).
func (r *PathRow) Exp(shift float64) { activePaths.exps(r, shift) }

func pathExpsGo(x *PathRow, shift float64) {
	for i := range x {
		x[i] = PathExp(x[i] + shift)
	}
}

var noLogs PathRow

// Log replaces each x by PathLog(x).
func (r *PathRow) Log() {
	activePaths.addLogs(r, &noLogs, r)
}

// PathExp is e^x within 1e-13 of itself, with the same bits everywhere. It is 0 below x = −600, and level above 600.
func PathExp(x float64) float64 {
	if x < -numbers.MaxLog {
		return 0
	}
	x = min(x, numbers.MaxLog)
	whole := math.FMA(x, math.Log2E, numbers.Rounder)
	y := pathHorner(numbers.PathExp[:], math.FMA(whole-numbers.Rounder, -math.Ln2, x))
	return math.Float64frombits(math.Float64bits(y) + math.Float64bits(whole)<<52)
}

// PathLog is ln x within 1e-13 of itself, with the same bits everywhere. Subnormal numbers count as 0, whose logarithm is −1e200.
func PathLog(x float64) float64 {
	if x < 0x1p-1022 {
		return numbers.LogOfNothing
	}
	split := math.Float64bits(x) + (numbers.OneBits64 - numbers.SqrtHalfBits64)
	m := math.Float64frombits(split&(1<<52-1) + numbers.SqrtHalfBits64)
	s := (m - 1) / (m + 1)
	return math.FMA(pathHorner(numbers.PathLog[:], s*s), s, float64(int(split>>52)-1023)*math.Ln2)
}

func pathHorner(coefficients []float64, x float64) float64 {
	y := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		y = math.FMA(y, x, coefficients[i])
	}
	return y
}
