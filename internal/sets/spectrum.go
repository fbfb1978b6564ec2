package sets

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mehler-mc/mehler/internal/gaussian"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/numeric"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxEigenRank keeps the eigendecomposition of a quadric within some seconds.
const maxEigenRank = 1024

// negligibleEigenvalue is relative to the largest.
const negligibleEigenvalue = 1e-14

// spectrum has the eigenvalues of a quadric's matrix on z that are not 0, before any zoom. Its eigenvectors cost several
// times as much, and a lone quadric that is centred on the mean never needs them.
type spectrum struct {
	q       *pb.Matrix
	values  []float64
	vectors forms
}

// spectrum remembers its last answer, since sizing a quadric plans it many times. It returns nil on a fault.
func (p *planner) spectrum(f quadric) *spectrum {
	if s := p.lastSpectrum; s != nil && s.q == f.q {
		return s
	}
	rank := min(p.Rank, len(f.coordinates))
	if !p.require(rank <= maxEigenRank, "", "with a full matrix or a covariance the dimension may be at most %d, not %d", maxEigenRank, rank) {
		return nil
	}
	matrix, axes := p.pullMatrix(f)
	var eigen mat.EigenSym
	if !p.require(numeric.Finite(mat.Norm(matrix, 1)) && eigen.Factorize(matrix, false), "", "its numbers are too large to work with") {
		return nil
	}
	all, s := eigen.Values(nil), &spectrum{q: f.q}
	least := negligibleEigenvalue * floats.Norm(all, math.Inf(1))
	var kept []int
	for i, value := range all {
		if math.Abs(value) > least {
			kept, s.values = append(kept, i), append(s.values, value)
		}
	}
	s.vectors = forms{count: len(kept), basis: new(sync.OnceValue(func() []direction {
		if !eigen.Factorize(matrix, true) {
			panic("sets: a matrix with eigenvalues has no eigenvectors")
		}
		vectors, rows := eigen.RawQ(), make([]direction, len(kept))
		for k, row := range kernel.Zeros(len(kept), p.Rank) {
			for j, axis := range axes {
				row[axis] = vectors.At(j, kept[k])
			}
			rows[k] = direction{row, 1}
		}
		return rows
	}))}
	p.lastSpectrum = s
	return s
}

// pullMatrix returns the symmetric part of Lᵀq L, on the axes of z that it involves.
func (p *planner) pullMatrix(f quadric) (matrix *mat.SymDense, axes []int) {
	n, diagonal := len(f.coordinates), diagonalOf(f.q)
	q := func(i, j int) float64 { return f.q.Values[i*n+j]/2 + f.q.Values[j*n+i]/2 }
	if p.Independent() {
		var varying []int
		for j, i := range f.coordinates {
			if p.Axis(i) >= 0 {
				varying, axes = append(varying, j), append(axes, p.Axis(i))
			}
		}
		matrix = mat.NewSymDense(len(axes), nil)
		for k, i := range varying {
			for l, j := range varying[:k+1] {
				matrix.SetSym(k, l, q(i, j)*p.Factor.Sigma(f.coordinates[i])*p.Factor.Sigma(f.coordinates[j]))
			}
		}
		return matrix, axes
	}
	half := gaussian.Transposed(p.Rows) // Lᵀq
	if diagonal == nil {
		rows := kernel.Zeros(n, n)
		for i, row := range rows {
			for j := range row {
				row[j] = q(i, j)
			}
		}
		half = gaussian.Transposed(p.Pull(rows))
	}
	for k := 0; k < len(half) && diagonal != nil; k++ {
		for i := range half[k] {
			half[k][i] *= entry(diagonal, i)
		}
	}
	matrix = mat.NewSymDense(p.Rank, nil)
	for k, row := range p.Pull(half) {
		for l, x := range row[:k+1] {
			matrix.SetSym(k, l, x)
		}
	}
	return matrix, firstIndices(p.Rank)
}
