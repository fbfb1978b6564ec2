package attack

import (
	"math"

	"github.com/mehler-mc/mehler/internal/numeric"
)

// tridiagonal is a symmetric matrix in which beside[i] joins rows i−1 and i.
// Unlike a library's, its solver gives the same bits everywhere.
type tridiagonal struct {
	diagonal, beside, pivots, solution []float64
	vector                             []float32
}

func newTridiagonal(size int) tridiagonal {
	column := func() []float64 { return make([]float64, size) }
	return tridiagonal{column(), column(), column(), column(), make([]float32, size)}
}

// least returns the least eigenpair of the first rows and columns.
func (t *tridiagonal) least(size int) (value float64, vector []float32) {
	t.beside[0] = 0
	reach := 1e-15
	for i, x := range t.diagonal[:size] {
		reach = max(reach, 4*math.Abs(x), 4*t.beside[i])
	}
	value = numeric.Bisect(-reach, reach, 44, func(shift float64) bool { return !t.factor(size, shift) })
	// Just below the least eigenvalue the shifted matrix is still positive definite, and nearly singular.
	t.factor(size, value-float64(1e-12*reach))
	x := t.solution[:size]
	clear(x)
	x[0] = 1
	for range 2 {
		t.divide(x)
	}
	for i := range x {
		t.vector[i] = float32(x[i])
	}
	return value, t.vector[:size]
}

// factor finds the pivots of the matrix less a shift, and tells whether all are positive.
func (t *tridiagonal) factor(size int, shift float64) bool {
	pivot := math.Inf(1)
	for i := range size {
		if pivot = t.diagonal[i] - shift - t.beside[i]*t.beside[i]/pivot; !(pivot > 0) {
			return false
		}
		t.pivots[i] = pivot
	}
	return true
}

// divide multiplies x by the inverse of the factored matrix, and scales its largest entry to 1.
func (t *tridiagonal) divide(x []float64) {
	for i := 1; i < len(x); i++ {
		x[i] -= x[i-1] * t.beside[i] / t.pivots[i-1]
	}
	carried, largest := 0.0, 0.0
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (x[i] - carried) / t.pivots[i]
		carried, largest = float64(x[i]*t.beside[i]), max(largest, math.Abs(x[i]))
	}
	for i := range x {
		x[i] /= largest
	}
}
