package sets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxEigenRank keeps the eigendecomposition of a quadric within some seconds.
const maxEigenRank = 1024

func (c *checker) quadric(s *pb.Quadric) builder {
	rows, columns := c.matrix("q", s.Q)
	c.require(rows == 1 || rows == columns, "q", "has %d rows and %d columns; it must be square, or one row for its diagonal", rows, columns)
	if columns > 1 {
		c.spans("q", columns, "columns")
	}
	if len(s.B) > 1 {
		c.spans("b", len(s.B), "entries")
	}
	c.numbers("b", s.B...)
	c.level("c", &s.C, s.Measure, true)
	return func(p *planner) *region { return p.quadric(s.Q, s.B, s.GetC()) }
}

// diagonalOf returns the diagonal of a quadric's matrix, or nil if it has other entries.
func diagonalOf(q *pb.Matrix) []float64 {
	n, diagonal := int(q.Columns), q.Values
	if len(q.Values) > n {
		diagonal = make([]float64, n)
		for i := range diagonal {
			diagonal[i] = q.Values[i*n+i]
		}
		if floats.Count(nonzero, diagonal) < floats.Count(nonzero, q.Values) {
			return nil
		}
	}
	return shortest(diagonal)
}

// shortest lets one number stand for a list of equal ones.
func shortest(values []float64) []float64 {
	if floats.Min(values) == floats.Max(values) {
		return values[:1]
	}
	return values
}

// quadric is xᵀq x + b·x ≤ c.
func (p *planner) quadric(q *pb.Matrix, b []float64, c float64) *region {
	// About the mean, it is uᵀq u + gradient·u ≤ c.
	diagonal, gradient := diagonalOf(q), make([]float64, p.Dim)
	for i := range gradient {
		bend := entry(diagonal, i) * 2 * p.Mean(i)
		for j := 0; diagonal == nil && j < p.Dim; j++ {
			bend += (q.Values[i*p.Dim+j] + q.Values[j*p.Dim+i]) * p.Mean(j)
		}
		gradient[i] = entry(b, i) + bend
		c -= (entry(b, i) + bend/2) * p.Mean(i)
	}
	slope, _ := p.pull(gradient)
	switch {
	case p.Rank == 0 || !finite(c):
		return constant(c >= 0)
	case len(diagonal) == 1 && (diagonal[0] == 0 || p.Isotropic()):
		return p.sphere(diagonal[0]*p.Sigma(0)*p.Sigma(0), slope, c)
	case diagonal == nil || !p.Independent():
		return p.diagonalise(q, slope.row, c)
	}
	var axes []uint32
	var squares, slopes []float64
	for i := range p.Dim {
		if axis := p.Axis(i); axis >= 0 && (entry(diagonal, i) != 0 || slope.row[axis] != 0) {
			axes, slopes = append(axes, uint32(axis)), append(slopes, slope.row[axis])
			squares = append(squares, entry(diagonal, i)*p.Sigma(i)*p.Sigma(i))
		}
	}
	return quadratic(onAxes(axes), &pb.Quadratic{Squares: squares, Slopes: slopes, Bound: c})
}

// sphere is radial·|z|² + slope·z ≤ c, which needs at most one coordinate and the length of the rest.
func (p *planner) sphere(radial float64, slope direction, c float64) *region {
	switch {
	case radial == 0:
		return polytope([]constraint{{direction: slope, interval: interval{math.Inf(-1), c}.standardised(0, slope.length)}})
	case radial < 0:
		return p.sphere(-radial, directionOf(floats.ScaleTo(slices.Clone(slope.row), -1, slope.row)), -c).not()
	case c+slope.length*slope.length/(4*radial) <= 0:
		return constant(false)
	case slope.length == 0:
		return normBall(p.Rank, 2, math.Sqrt(c/radial))
	}
	return quadratic(along(slope), &pb.Quadratic{Squares: []float64{0}, Slopes: []float64{slope.length}, Radial: radial, Bound: c - radial*float64(p.Rank)})
}

func (p *planner) diagonalise(q *pb.Matrix, slope []float64, c float64) *region {
	s := p.spectrum(q)
	if s == nil {
		return constant(false)
	}
	values, flat := s.values, make([]float64, p.Rank)
	const negligible = 1e-14
	least := negligible * floats.Norm(values, math.Inf(1))
	result := &pb.Quadratic{Bound: c}
	var rows []direction
	for i, value := range values {
		vector := mat.Col(nil, i, &s.vectors)
		if part := floats.Dot(vector, slope); math.Abs(value) > least {
			rows, result.Squares, result.Slopes = append(rows, direction{vector, 1}), append(result.Squares, value), append(result.Slopes, part)
		} else {
			floats.AddScaled(flat, part, vector)
		}
	}
	if d := directionOf(flat); d.length > 100*negligible*floats.Norm(slope, 2) {
		rows, result.Squares, result.Slopes = append(rows, d), append(result.Squares, 0), append(result.Slopes, d.length)
	}
	return quadratic(along(rows...), result)
}

// spectrum is the eigendecomposition of a quadric's matrix on z.
type spectrum struct {
	q       *pb.Matrix
	zoom    float64
	values  []float64
	vectors mat.Dense
}

// spectrum remembers its last answer, since sizing a quadric plans it many times. It returns nil on a fault.
func (p *planner) spectrum(q *pb.Matrix) *spectrum {
	if s := p.lastSpectrum; s != nil && s.q == q && s.zoom == p.zoom {
		return s
	}
	var eigen mat.EigenSym
	if !p.require(p.Rank <= maxEigenRank, "", "with a full matrix or a covariance the dimension may be at most %d, not %d", maxEigenRank, p.Rank) ||
		!p.require(eigen.Factorize(p.pullMatrix(q), true), "", "its numbers are too large to work with") {
		return nil
	}
	p.lastSpectrum = &spectrum{q: q, zoom: p.zoom, values: eigen.Values(nil)}
	eigen.VectorsTo(&p.lastSpectrum.vectors)
	return p.lastSpectrum
}

// pullMatrix returns the symmetric part of Lᵀq L.
func (p *planner) pullMatrix(q *pb.Matrix) *mat.SymDense {
	diagonal, half := diagonalOf(q), mat.NewDense(p.Dim, p.Rank, nil)
	for i := range p.Dim {
		row := make([]float64, p.Dim)
		if row[i] = entry(diagonal, i); diagonal == nil {
			row = q.Values[i*p.Dim:][:p.Dim]
		}
		d, _ := p.pull(row)
		half.SetRow(i, d.row)
	}
	rows, symmetric := make([][]float64, p.Rank), mat.NewSymDense(p.Rank, nil)
	for i := range rows {
		d, _ := p.pull(mat.Col(nil, i, half))
		rows[i] = d.row
		for j := range i + 1 {
			symmetric.SetSym(i, j, rows[i][j]/2+rows[j][i]/2)
		}
	}
	return symmetric
}

// quadratic scales the coefficients into the range of float32, and notices a set that is empty or everything.
func quadratic(directions forms, q *pb.Quadratic) *region {
	least, most := 0.0, 0.0
	for i, square := range q.Squares {
		vertex := -q.Slopes[i] * q.Slopes[i] / (4 * square)
		switch {
		case square > 0:
			least, most = least+vertex, math.Inf(1)
		case square < 0:
			least, most = math.Inf(-1), most+vertex
		default:
			least, most = math.Inf(-1), math.Inf(1)
		}
	}
	if q.Bound >= most || q.Bound <= least {
		return constant(q.Bound >= most)
	}
	_, exponent := math.Frexp(max(floats.Norm(q.Squares, math.Inf(1)), floats.Norm(q.Slopes, math.Inf(1)), q.Radial))
	scale := math.Ldexp(1, -exponent)
	floats.Scale(scale, q.Squares)
	floats.Scale(scale, q.Slopes)
	q.Radial, q.Bound = scale*q.Radial, scale*q.Bound
	return &region{shape: &pb.Shape{Kind: &pb.Shape_Quadratic{Quadratic: q}}, forms: directions}
}
