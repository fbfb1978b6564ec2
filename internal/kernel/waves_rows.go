package kernel

import "github.com/mehler-mc/mehler/internal/kernel/numbers"

// GramRows is the multiple that AddGram needs its number of rows to be.
const GramRows = numbers.GramTileRows * numbers.GramTileColumns

// CombineRows sets dst to the sum of the rows, each times its weight.
func CombineRows(dst, rows, weights []float32) {
	activeWaves.combineRows(dst, rows[:wholeRow(dst)*len(weights)], weights)
}

func combineRowsGo(dst, rows, weights []float32) {
	clear(dst)
	for j, weight := range weights {
		for i, x := range rows[j*len(dst):][:len(dst)] {
			dst[i] = fma(weight, x, dst[i])
		}
	}
}

// AddDots adds each row's inner product with v to its sum.
func AddDots(sums, rows, v []float32) { activeWaves.addDots(sums, rows[:wholeRow(v)*len(sums)], v) }

// Dot is the inner product of v with the first row of u.
func Dot(u, v []float32) float64 { return float64(activeWaves.dot(u[:wholeRow(v)], v)) }

// partialSums are four vectors of running sums.
type partialSums [4 * Lanes]float32

func (p *partialSums) total() float32 {
	var lanes [Lanes]float32
	for i := range lanes {
		lanes[i] = (p[i] + p[Lanes+i]) + (p[2*Lanes+i] + p[3*Lanes+i])
	}
	return addLanes(&lanes)
}

func addLanes(v *[Lanes]float32) float32 {
	return ((v[0] + v[1]) + (v[2] + v[3])) + ((v[4] + v[5]) + (v[6] + v[7]))
}

func addDotsGo(sums, rows, v []float32) {
	for j := range sums {
		sums[j] += dotGo(rows[j*len(v):][:len(v)], v)
	}
}

func dotGo(u, v []float32) float32 {
	var partial partialSums
	for i, x := range u {
		partial[i%len(partial)] = fma(x, v[i], partial[i%len(partial)])
	}
	return partial.total()
}

// Multiply sets each entry of dst to the product of those of u and v.
func Multiply(dst, u, v []float32) { activeWaves.multiply(dst, u[:wholeRow(dst)], v[:len(dst)]) }

func multiplyGo(dst, u, v []float32) {
	for i := range dst {
		dst[i] = u[i] * v[i]
	}
}

// AddGram adds Σ weights[c]·rows[i][c]·rows[j][c] to sums[i·stride + j] for every j ≤ i, and to some entries just above
// the diagonal. The scratch holds GramRows rows.
func AddGram(sums []float32, stride int, rows, weights, scratch []float32) {
	width := wholeRow(weights)
	count := len(rows) / width
	require(count%GramRows == 0 && count <= stride && len(sums) >= count*stride, "the Gram matrix does not match")
	scratch = scratch[:numbers.GramTileColumns*width]
	// A band of rows stays in the second-level cache while all the earlier rows pass by.
	band := RoundUp(1+(48<<10)/width, GramRows)
	for first := 0; first < count; first += band {
		end := min(first+band, count)
		for j := 0; j < end; j += numbers.GramTileColumns {
			for r := range numbers.GramTileColumns {
				Multiply(scratch[r*width:][:width], rows[(j+r)*width:], weights)
			}
			for i := max(first, j-j%numbers.GramTileRows); i < end; i += numbers.GramTileRows {
				activeWaves.addGramTile(sums[i*stride+j:], rows[i*width:], scratch, width, stride)
			}
		}
	}
}

// AddLowerDots is AddGram for the inner products of a's rows with b's. The stride is their number.
func AddLowerDots(sums, a, b []float32, width int) {
	count := len(a) / width
	require(width%Lanes == 0 && count%GramRows == 0 && len(b) >= len(a) && len(sums) >= count*count, "the matrices do not match")
	for j := 0; j < count; j += numbers.GramTileColumns {
		for i := j - j%numbers.GramTileRows; i < count; i += numbers.GramTileRows {
			activeWaves.addGramTile(sums[i*count+j:], a[i*width:], b[j*width:], width, count)
		}
	}
}

func addGramTileGo(sums, a, b []float32, width, stride int) {
	for i := range numbers.GramTileRows {
		for j := range numbers.GramTileColumns {
			var lanes [Lanes]float32
			for c, x := range a[i*width:][:width] {
				lanes[c%Lanes] = fma(x, b[j*width+c], lanes[c%Lanes])
			}
			sums[i*stride+j] += addLanes(&lanes)
		}
	}
}
