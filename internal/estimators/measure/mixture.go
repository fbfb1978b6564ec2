package measure

import (
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimators/measure/lattice"
	"github.com/mehler-mc/mehler/internal/kernel"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// mixtureSampler measures the outside of a polytope. It picks a facet in proportion to the probability beyond it, moves
// a Gaussian point there along the facet's normal, and weighs it by the union bound over the number of facets that it is beyond.
// Many facets share one batch of projected points, so the whole draw yields one independent weight.
func mixtureSampler(design *pb.MixtureDesign) sampler {
	const breachSeconds = 0.25e-9
	count, rank := len(design.Bounds), 0
	for _, b := range design.Bounds {
		rank = max(rank, int(b.First)+len(b.Row))
	}
	picks := min(max(rank/2, 16), 64)
	project := float64(rank) * (2*quantileSeconds + float64(count)*multiplySeconds)
	move := 2*quantileSeconds + massSeconds + float64(count)*(breachSeconds+float64(rank)*multiplySeconds/kernel.Paths)
	return sampler{
		summary:     fmt.Sprintf("a mixture over the facets; constraints: %d, of rank %d", count, rank),
		seconds:     kernel.Paths * (project + float64(picks)*move),
		samples:     uint64(picks * kernel.Paths),
		weights:     1,
		grain:       1 / float64(picks),
		sharedBytes: uint64(16 * (count + kernel.Paths) * rank),
		threadBytes: uint64((count + rank) * (pathRowBytes + 32)),
		prepare: func(logScale float64) func() draw {
			columns := transpose(design.Bounds, rank)
			factor := kernel.PathExp(design.LogUnionBound+logScale) / float64(picks*kernel.Paths)
			return func() draw {
				m := newMixer(design, columns, rank)
				return func(points *lattice.Points, sums *sums) { sums.add(float64(factor * m.draw(points, picks))) }
			}
		},
	}
}

// transpose lays the normals across the paths, so that Combine multiplies one of them into many.
func transpose(bounds []*pb.LinearBound, rank int) (panels [][]kernel.PathRow) {
	for group := range slices.Chunk(bounds, kernel.Paths) {
		panel := make([]kernel.PathRow, rank)
		for i, b := range group {
			for k, x := range b.Row {
				panel[int(b.First)+k][i] = x
			}
		}
		panels = append(panels, panel)
	}
	return panels
}

// mixer holds one thread's points.
type mixer struct {
	design                         *pb.MixtureDesign
	columns                        [][]kernel.PathRow
	z, projections                 []kernel.PathRow
	cosines, lower, upper          []float64
	cut                            kernel.Cut
	uniform, move, counts, weights kernel.PathRow
}

func newMixer(design *pb.MixtureDesign, columns [][]kernel.PathRow, rank int) *mixer {
	m := &mixer{design: design, columns: columns, z: make([]kernel.PathRow, rank), projections: make([]kernel.PathRow, len(design.Bounds))}
	m.cosines = make([]float64, len(columns)*kernel.Paths)
	for _, b := range design.Bounds {
		m.lower, m.upper = append(m.lower, b.Lower), append(m.upper, b.Upper)
	}
	return m
}

// draw returns the sum, over the picks and the paths, of one over the number of broken constraints.
func (m *mixer) draw(points *lattice.Points, picks int) (sum float64) {
	m.cut.Reset()
	for k := range m.z {
		points.Uniform(&m.uniform, k)
		m.cut.Draw(&m.z[k], &m.weights, &m.uniform)
	}
	for j, b := range m.design.Bounds {
		m.projections[j].Combine(b.Row, m.z[b.First:])
	}
	// One uniform places all the picks, evenly spaced.
	phase := float64(points.Stream.Uint64()>>24|1) / (1 << 40)
	for pick := range picks {
		side, _ := slices.BinarySearch(m.design.Shares, (float64(pick)+float64(phase))/float64(picks))
		m.countBeyond(side/2, side%2 == 1, points)
		// In a very distant tail the draw is not quite the normal's, and its weight over the tail's mass makes up for that.
		m.weights.Exp(-m.design.LogMasses[side])
		for i, others := range &m.counts {
			sum += m.weights[i] / (1 + others)
		}
	}
	return sum
}

// countBeyond moves the points beyond one side of constraint j, and counts the other constraints that they then break.
func (m *mixer) countBeyond(j int, above bool, points *lattice.Points) {
	b, inf := m.design.Bounds[j], math.Inf(1)
	from, to := -inf, b.Lower
	if above {
		from, to = b.Upper, inf
	}
	m.weights = kernel.PathRow{}
	m.cut.Reset()
	m.cut.Clip(&kernel.PathRow{}, from, to, inf)
	points.Uniform(&m.uniform, 0)
	m.cut.Draw(&m.move, &m.weights, &m.uniform)
	m.move.AddQuadratic(&m.projections[j], 0, -1)
	for i, panel := range m.columns {
		(*kernel.PathRow)(m.cosines[i*kernel.Paths:]).Combine(b.Row, panel[b.First:])
	}
	m.lower[j], m.upper[j] = -inf, inf
	m.counts.CountBreaches(&m.move, m.projections, m.cosines, m.lower, m.upper)
	m.lower[j], m.upper[j] = b.Lower, b.Upper
}
