package kernel

// Mix sets dst to a·u + b·v. The length of dst is a multiple of SumColumns, and dst may be u or v.
func Mix(dst, u, v []float32, a, b float32) {
	require(len(dst)%SumColumns == 0, "mix works in whole rows")
	active.mix(dst, u[:len(dst)], v[:len(dst)], a, b)
}

func mixGo(dst, u, v []float32, a, b float32) {
	for i := range dst {
		dst[i] = fma(b, v[i], float32(a*u[i]))
	}
}

// AbsPow replaces each x by |x|^p · 2^log2Scale, kept within 2^±64. The length is a multiple of SumColumns.
func AbsPow(values []float32, p, log2Scale float32) {
	require(len(values)%SumColumns == 0, "powers work in whole rows")
	active.absPow(values, p, log2Scale)
}

func absPowGo(values []float32, p, log2Scale float32) {
	for i, x := range values {
		values[i] = exp2(fma(log2Over(abs(x), 0), p, log2Scale))
	}
}

// AddAbsRows adds shift plus each column's sum of absolute values to sums. Rows are SumColumns wide.
func AddAbsRows(sums, rows []float32, shift float32) {
	require(len(sums) == SumColumns && len(rows)%SumColumns == 0, "sums work in whole rows")
	active.addAbsRows(sums, rows, shift)
}

func addAbsRowsGo(sums, rows []float32, shift float32) {
	for column := range sums {
		sum := shift
		for i := column; i < len(rows); i += SumColumns {
			sum += abs(rows[i])
		}
		sums[column] += sum
	}
}

// AddRootRows is AddAbsRows for the square roots of the absolute values.
func AddRootRows(sums, rows []float32, shift float32) {
	require(len(sums) == SumColumns && len(rows)%SumColumns == 0, "sums work in whole rows")
	active.addRootRows(sums, rows, shift)
}

func addRootRowsGo(sums, rows []float32, shift float32) {
	for column := range sums {
		sum := shift
		for i := column; i < len(rows); i += SumColumns {
			sum += sqrt(abs(rows[i]))
		}
		sums[column] += sum
	}
}

// Windows lists sums of windows into a table. Each window is SumColumns wide.
type Windows struct {
	starts []uint32
	terms  int
	reach  int
}

// NewWindows describes len(starts)/terms sums, each of the windows at the next terms starts.
func NewWindows(starts []uint32, terms int) Windows {
	require(terms > 0 && len(starts)%terms == 0, "every sum has the same number of terms")
	w := Windows{starts: starts, terms: terms}
	for _, start := range starts {
		w.reach = max(w.reach, int(start)+SumColumns)
	}
	return w
}

// Sums is the number of sums.
func (w Windows) Sums() int { return len(w.starts) / w.terms }

// SumsAbove sets one mask for each sum, with a bit for each column that exceeds the threshold.
func (w Windows) SumsAbove(masks []uint64, table []float32, threshold float32) {
	active.sumsAbove(masks[:w.Sums()], table[:w.reach], w.starts, w.terms, threshold)
}

func sumsAboveGo(masks []uint64, table []float32, starts []uint32, terms int, threshold float32) {
	for m := range masks {
		var sums [SumColumns]float32
		for _, start := range starts[m*terms : (m+1)*terms] {
			for column, x := range table[start : start+SumColumns] {
				sums[column] += x
			}
		}
		masks[m] = 0
		for column, sum := range &sums {
			if sum > threshold {
				masks[m] |= 1 << column
			}
		}
	}
}
