package sets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// reduce writes the unit normals in a basis of their span, and reorders the constraints to match.
// It returns nil if the normals are orthogonal, since the coordinate axes then serve.
func reduce(constraints []constraint) *pb.ListedNormals {
	count, dim := len(constraints), len(constraints[0].row)
	// With few rows the factorisation always pays. Otherwise it is tried only as far as is cheap, in case the rank is low.
	maxRank := count
	if 2*count > dim {
		maxRank = max(16, 1<<30/(count*dim))
		if maxRank < dim && count > 4*dim {
			maxRank /= 8
		}
	}
	rows, rank := pivotedCholesky(constraints, maxRank)
	if rank == count && !slices.ContainsFunc(rows, offDiagonal) {
		return nil
	}
	if rows == nil {
		rank = dim
	}
	normals := &pb.ListedNormals{Rank: uint64(rank), Values: make([]float32, count*rank)}
	for i, c := range constraints {
		row, length := c.row, c.length
		if rows != nil {
			row, length = rows[i], 1
		}
		for j, x := range row {
			normals.Values[i*rank+j] = float32(x / length)
		}
	}
	return normals
}

func offDiagonal(row []float64) bool { return floats.Norm(row[:len(row)-1], 2) > sameWithin }

// pivotedCholesky factors the normals' Gram matrix without forming it. The pivots come first, so those rows form a
// triangle, whose zeros the matrix product skips. It returns nil if the rank exceeds maxRank.
func pivotedCholesky(constraints []constraint, maxRank int) (rows [][]float64, rank int) {
	// A part of a normal this short, squared, is lost in rounding and moves no probability beyond the stated bias.
	const negligible = 1e-13
	rows, left := make([][]float64, len(constraints)), make([]float64, len(constraints))
	floats.AddConst(1, left)
	unit := make([]float64, len(constraints[0].row))
	for ; rank < min(len(rows), len(unit)); rank++ {
		pivot := rank + floats.MaxIdx(left[rank:])
		if left[pivot] < negligible {
			break
		}
		if rank == maxRank {
			return nil, 0
		}
		constraints[rank], constraints[pivot] = constraints[pivot], constraints[rank]
		rows[rank], rows[pivot] = rows[pivot], rows[rank]
		left[rank], left[pivot] = left[pivot], left[rank]

		for j, x := range constraints[rank].row {
			unit[j] = x / constraints[rank].length
		}
		diagonal := math.Sqrt(left[rank])
		for i := rank + 1; i < len(rows); i++ {
			x := (floats.Dot(constraints[i].row, unit)/constraints[i].length - floats.Dot(rows[i], rows[rank])) / diagonal
			rows[i], left[i] = append(rows[i], x), left[i]-x*x
		}
		rows[rank] = append(rows[rank], diagonal)
	}
	return rows, rank
}
