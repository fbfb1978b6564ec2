package kernel

// Broken returns a bit for each column that has an entry outside its row's bounds, or with parity an odd number of them.
func Broken(rows, lower, upper []float32, parity bool) uint64 {
	return activeTiles.broken(rows[:len(lower)*SumColumns], lower, upper[:len(lower)], parity)
}

func brokenGo(rows, lower, upper []float32, parity bool) (mask uint64) {
	for i, y := range rows {
		switch row, bit := i/SumColumns, uint64(1)<<(i%SumColumns); {
		case !(y > upper[row] || lower[row] > y):
		case parity:
			mask ^= bit
		default:
			mask |= bit
		}
	}
	return mask
}

// AddQuadratic adds shift plus each column's Σ (squares[i]·y² + slopes[i]·y) over the rows i to sums, which is one row.
func AddQuadratic(sums, rows, squares, slopes []float32, shift float32) {
	activeTiles.addQuadratic(sums[:SumColumns], rows[:len(squares)*SumColumns], squares, slopes[:len(squares)], shift)
}

func addQuadraticGo(sums, rows, squares, slopes []float32, shift float32) {
	for column := range sums {
		sum := shift
		for row, square := range squares {
			y := rows[row*SumColumns+column]
			sum = fma(fma(y, square, slopes[row]), y, sum)
		}
		sums[column] += sum
	}
}

// ClipLines narrows each column's interval from low to high to the t for which every t·y is within its row's bounds.
func ClipLines(low, high, rows, lower, upper []float32) {
	activeTiles.clipLines(low[:SumColumns], high[:SumColumns], rows[:len(lower)*SumColumns], lower, upper[:len(lower)])
}

func clipLinesGo(low, high, rows, lower, upper []float32) {
	for i, y := range rows {
		row, column := i/SumColumns, i%SumColumns
		inverse := 1 / y
		from, to := float32(lower[row]*inverse), float32(upper[row]*inverse)
		if negative(y) {
			from, to = to, from
		}
		// A bound of 0 at y = 0 gives NaN, which rightly changes nothing.
		if from > low[column] {
			low[column] = from
		}
		if to < high[column] {
			high[column] = to
		}
	}
}

// ToPanels rearranges the first rows of a matrix, which are width long, as the right factor of MulPanels.
func ToPanels(panels, rows []float32, width int) {
	depth := len(panels) / width
	for column := 0; column < width; column += PanelColumns {
		panel := panels[column*depth:]
		for row := range depth {
			// Going through a local value keeps this a few moves and not a call.
			piece := [PanelColumns]float32(rows[row*width+column:])
			*(*[PanelColumns]float32)(panel[row*PanelColumns:]) = piece
		}
	}
}

// Unite sets the masks dst to a or b, or with invert to a or not b. Their length is a multiple of Lanes.
func Unite(dst, a, b []uint32, invert bool) {
	require(len(dst)%Lanes == 0, "masks come in whole vectors")
	var flip uint32
	if invert {
		flip = ^flip
	}
	activeTiles.unite(dst, a[:len(dst)], b[:len(dst)], flip)
}

func uniteGo(dst, a, b []uint32, flip uint32) {
	for i := range dst {
		dst[i] = a[i] | (b[i] ^ flip)
	}
}

// Count is the number of the arcs.
func (a Arcs) Count() int { return len(a.length) }

// Append adds copies of more arcs on the same planes.
func (a *Arcs) Append(more Arcs) {
	a.start, a.length, a.plane = append(a.start, more.start...), append(a.length, more.length...), append(a.plane, more.plane...)
	a.planes = more.planes
}

// Clear forgets the arcs, and keeps their memory.
func (a *Arcs) Clear() { a.start, a.length, a.plane = a.start[:0], a.length[:0], a.plane[:0] }

// Hadamard multiplies each row by the factors, entry by entry, and then by the Walsh–Hadamard matrix.
// With factors of ±1/8 that is an orthogonal map.
func Hadamard(rows []float32, factors *[SumColumns]float32) {
	requireRows(rows)
	activeTiles.hadamard(rows, factors)
}

func hadamardGo(rows []float32, factors *[SumColumns]float32) {
	for ; len(rows) > 0; rows = rows[SumColumns:] {
		for i, factor := range factors {
			rows[i] = float32(rows[i] * factor)
		}
		for step := 1; step < SumColumns; step *= 2 {
			for i := range SumColumns {
				if i&step == 0 {
					rows[i], rows[i+step] = rows[i]+rows[i+step], rows[i]-rows[i+step]
				}
			}
		}
	}
}
