package spectrum

import (
	"math"

	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
)

// shares gathers f over the points y = (x ± z)/√2 of a tile, as weights on the tile's own vectors G. However many
// the points are, their sums of level 1 are then G·linear, and those of level 2 are G·quadratic·Gᵀ.
//
// For level 2 a point brings f(y)·±(x·zᵀ + z·xᵀ), which has the mean of f(y)·(y·yᵀ − I). It leaves out x·xᵀ and z·zᵀ,
// whose noise would be shared by all the points of one vector.
type shares struct {
	// unwrapped has the partners' weights at their column plus the shift.
	unwrapped [2 * width]float32
	// cross has a row for each shift, with the weights of x·zᵀ + z·xᵀ.
	cross     [kernel.MaxShift + 1]columns
	linear    columns
	quadratic [width * width]float32
}

func (s *shares) add(f *parts, shift int, sign float32) {
	own, partners := s.unwrapped[:width], s.unwrapped[shift:][:width]
	kernel.Mix(own, own, f[1][:], 1, 1/math.Sqrt2)
	kernel.Mix(partners, partners, f[1][:], 1, sign/math.Sqrt2)
	kernel.Mix(s.cross[shift][:], s.cross[shift][:], f[0][:], 1, sign)
}

// gather writes the weights, and empties the shares.
func (s *shares) gather(shifts int) {
	kernel.Combine(kernel.OpAdd, s.linear[:], s.unwrapped[:], s.unwrapped[width:])
	for shift := 1; shift <= shifts; shift++ {
		for c, weight := range s.cross[shift] {
			partner := (c + shift) % width
			s.quadratic[c*width+partner], s.quadratic[partner*width+c] = weight, weight
		}
	}
	clear(s.unwrapped[:])
	clear(s.cross[:shifts+1])
}

// maxBatch is the most tiles whose second moments are summed together. Long sums are faster.
const maxBatch = 4

// secondMoments sums G·quadratic·Gᵀ for each set. Its matrices have a row for each coordinate, and some of zeros.
type secondMoments struct {
	rank, rows, batch, held int
	tile                    *kernel.Matrix
	panels, product         []float32
	// vectors has a batch of G side by side, and weighted each set's G·quadratic.
	vectors        []float32
	weighted, sums [][]float32
}

func newSecondMoments(rank, sets, batch int) *secondMoments {
	rows := kernel.RoundUp(rank, kernel.GramRows)
	m := &secondMoments{
		rank: rank, rows: rows, batch: batch, tile: kernel.NewMatrix(rank, width, func(int, []float32) {}), vectors: make([]float32, rows*batch*width),
		panels: make([]float32, width*width), product: make([]float32, kernel.RoundUp(rank, kernel.TileRows)*width),
	}
	for range sets {
		m.weighted, m.sums = append(m.weighted, make([]float32, len(m.vectors))), append(m.sums, make([]float32, rows*rows))
	}
	return m
}

func (m *secondMoments) hold(batch, tile []float32) {
	for i := range m.rank {
		copy(batch[(i*m.batch+m.held)*width:][:width], tile[i*width:])
	}
}

func (m *secondMoments) add(vectors []float32, gathered []shares) {
	m.hold(m.vectors, vectors)
	m.tile.Refill(m.rank, func(i int, row []float32) { copy(row, vectors[i*width:]) })
	for set := range gathered {
		kernel.ToPanels(m.panels, gathered[set].quadratic[:], width)
		m.tile.MulPanels(m.product, 0, m.panels, width)
		m.hold(m.weighted[set], m.product)
	}
	if m.held = (m.held + 1) % m.batch; m.held == 0 {
		for set, sums := range m.sums {
			kernel.AddLowerDots(sums, m.vectors, m.weighted[set], m.batch*width)
		}
	}
}

// take moves a set's lower triangle out, after whole batches. Level 2's polynomials are y[i]·y[j] and (y[i]² − 1)/√2.
func (m *secondMoments) take(set int, dst []float32) {
	for i := range m.rank {
		copy(dst, m.sums[set][i*m.rows:][:i+1])
		dst[i] /= math.Sqrt2
		dst = dst[i+1:]
	}
	clear(m.sums[set])
}

func newMomentSums(space probe.Space, maxLevel, shifts, groupTiles int) *summer {
	s, lines := newSummer(space.Scene, coefficientCounts(space.Scene, maxLevel), probe.LineCount(shifts)), probe.NewLines(space, shifts, false)
	gathered, f := make([]shares, len(space.Shapes)), new(parts)
	distances, masks := make([]float32, 2*width), make([]uint64, 2)
	var second *secondMoments
	if maxLevel >= 2 {
		second = newSecondMoments(int(space.Rank), len(gathered), min(groupTiles, maxBatch))
		s.endGroup = func(set int) { second.take(set, s.sums[set][2]) }
	}
	const scale = 1 / math.Sqrt2
	s.addTile = func(stream *rng.Stream) error {
		lines.Draw(stream)
		for shift, sign := range lines.All() {
			kernel.Mix(distances[:width], lines.Lengths[:], lines.Lengths[:], scale, 0)
			kernel.Mix(distances[width:], lines.Lengths[:], lines.Lengths[:], -scale, 0)
			for set := range gathered {
				if err := lines.Inside(set, distances, masks); err != nil {
					return err
				}
				s.centres[set].add(masks[0])
				s.centres[set].add(masks[1])
				f.split(masks[0], masks[1], 0) // a centre would cancel between the signs
				gathered[set].add(f, shift, sign)
			}
		}
		for set, levels := range s.sums {
			gathered[set].gather(shifts)
			if maxLevel >= 1 {
				kernel.AddDots(levels[1], lines.Vectors.Coordinates, gathered[set].linear[:])
			}
		}
		if second != nil {
			second.add(lines.Vectors.Coordinates, gathered)
		}
		return nil
	}
	return s
}
