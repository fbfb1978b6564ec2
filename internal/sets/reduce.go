package sets

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// reduce writes vectors of length at most 1 in a basis of their span, which Gram–Schmidt makes from the pivots.
// It returns no coordinates if their own serve as well.
func reduce(vectors []direction) (coordinates [][]float64, pivots []int) {
	count, dim := len(vectors), len(vectors[0].row)
	// With few rows the factorisation always pays. Otherwise it is tried only as far as is cheap, in case the rank is low.
	maxRank := count
	if 2*count > dim {
		maxRank = max(16, 1<<30/(count*dim))
		if maxRank < dim && count > 4*dim {
			maxRank /= 8
		}
	}
	return pivotedCholesky(vectors, maxRank)
}

// pivotedCholesky factors the vectors' Gram matrix without forming it. The pivots' rows form a triangle,
// whose zeros the matrix product skips. It returns nothing if the rank exceeds maxRank.
func pivotedCholesky(vectors []direction, maxRank int) (rows [][]float64, pivots []int) {
	// A part of a normal this short, squared, is lost in rounding and moves no probability beyond the stated bias.
	const negligible = 1e-13
	rows, left := make([][]float64, len(vectors)), make([]float64, len(vectors))
	for i, v := range vectors {
		left[i] = math.Pow(floats.Norm(v.row, 2)/v.length, 2)
	}
	done := math.Inf(-1)
	unit := make([]float64, len(vectors[0].row))
	for len(pivots) < min(len(rows), len(unit)) {
		pivot := floats.MaxIdx(left)
		if left[pivot] < negligible {
			break
		}
		if len(pivots) == maxRank {
			return nil, nil
		}
		for j, x := range vectors[pivot].row {
			unit[j] = x / vectors[pivot].length
		}
		diagonal := math.Sqrt(left[pivot])
		left[pivot] = done
		for i, v := range vectors {
			if left[i] != done {
				x := (floats.Dot(v.row, unit)/v.length - floats.Dot(rows[i], rows[pivot])) / diagonal
				rows[i], left[i] = append(rows[i], x), left[i]-x*x
			}
		}
		rows[pivot], pivots = append(rows[pivot], diagonal), append(pivots, pivot)
	}
	return rows, pivots
}

// orthonormalise applies Gram–Schmidt to independent vectors, in place.
func orthonormalise(vectors [][]float64) {
	for i, v := range vectors {
		for _, earlier := range vectors[:i] {
			floats.AddScaled(v, -floats.Dot(v, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(v, 2), v)
	}
}
