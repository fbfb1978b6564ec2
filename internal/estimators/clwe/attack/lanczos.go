package attack

import (
	"math"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
)

// lanczos finds a symmetric matrix's least eigenpair. Unlike a library's solver, it gives the same bits everywhere.
type lanczos struct {
	dim int
	// basis has an orthonormal row for each step. Rows here and in the matrix are padded with zeros.
	basis, next, part []float32
	overlaps          []float32
	// In that basis the matrix is tridiagonal, and beside[i] joins rows i−1 and i.
	diagonal, beside, pivots, solution []float64
}

// lanczosSteps is enough to resolve the edge of a random matrix's spectrum, whose gaps shrink as dim^(−2/3).
func lanczosSteps(dim int) int {
	root := 1
	for root*root*root < dim {
		root++
	}
	return min(dim, 8*root)
}

func newLanczos(dim, stride int) *lanczos {
	steps := lanczosSteps(dim)
	column := func() []float64 { return make([]float64, steps) }
	return &lanczos{
		dim: dim, basis: make([]float32, steps*stride), next: make([]float32, stride), part: make([]float32, stride),
		overlaps: make([]float32, steps), diagonal: column(), beside: column(), pivots: column(), solution: column(),
	}
}

// drawStart must come before each call of least.
func (l *lanczos) drawStart(stream *rng.Stream) {
	stream.Normals(l.next)
	clear(l.next[l.dim:])
}

func (l *lanczos) least(matrix []float32) (value float64, vector []float32) {
	steps, reach := l.tridiagonalize(matrix)
	// Just below the least eigenvalue the shifted matrix is still positive definite, and nearly singular.
	value = bisect(-reach, reach, func(shift float64) bool { return !l.factor(steps, shift) })
	l.factor(steps, value-float64(1e-9*reach))
	x := l.solution[:steps]
	clear(x)
	x[0] = 1
	for range 2 {
		l.solve(x)
	}
	for i := range x {
		l.overlaps[i] = float32(x[i])
	}
	kernel.CombineRows(l.part, l.basis, l.overlaps[:steps])
	return value, l.part[:l.dim]
}

// tridiagonalize returns the steps that it took, and a bound on the eigenvalues' size.
func (l *lanczos) tridiagonalize(matrix []float32) (steps int, reach float64) {
	stride, largest := len(l.next), 1e-15
	for ; steps < len(l.diagonal); steps++ {
		length := math.Sqrt(dot(l.next, l.next))
		if steps > 0 {
			if length <= 1e-5*largest {
				break // what is left is rounding: the basis already holds the eigenvector
			}
			largest = max(largest, length)
		}
		row, overlaps := l.basis[steps*stride:][:stride], l.overlaps[:steps+1]
		kernel.Mix(row, l.next, l.next, float32(1/max(length, 1e-30)), 0)
		clear(l.next)
		kernel.AddDots(l.next[:l.dim], matrix, row)
		l.beside[steps], l.diagonal[steps] = length, dot(l.next, row)
		largest = max(largest, math.Abs(l.diagonal[steps]))

		kernel.Mix(l.next, l.next, row, 1, float32(-l.diagonal[steps]))
		if steps > 0 {
			kernel.Mix(l.next, l.next, l.basis[(steps-1)*stride:], 1, float32(-length))
		}
		// Rounding leaves traces of the earlier rows, which would grow.
		clear(overlaps)
		kernel.AddDots(overlaps, l.basis, l.next)
		kernel.CombineRows(l.part, l.basis, overlaps)
		kernel.Mix(l.next, l.next, l.part, 1, -1)
	}
	return steps, 4 * largest
}

// factor finds the pivots of the tridiagonal matrix less a shift, and tells whether all are positive.
func (l *lanczos) factor(steps int, shift float64) bool {
	pivot := math.Inf(1)
	for i := range steps {
		if pivot = l.diagonal[i] - shift - l.beside[i]*l.beside[i]/pivot; !(pivot > 0) {
			return false
		}
		l.pivots[i] = pivot
	}
	return true
}

// solve multiplies x by the inverse of the factored matrix, and scales its largest entry to 1.
func (l *lanczos) solve(x []float64) {
	for i := 1; i < len(x); i++ {
		x[i] -= x[i-1] * l.beside[i] / l.pivots[i-1]
	}
	carried, largest := 0.0, 0.0
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (x[i] - carried) / l.pivots[i]
		carried, largest = float64(x[i]*l.beside[i]), max(largest, math.Abs(x[i]))
	}
	for i := range x {
		x[i] /= largest
	}
}
