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

// addSecondMoments adds the lower triangle row by row. Level 2's polynomials are y[i]·y[j] and (y[i]² − 1)/√2.
func (s *shares) addSecondMoments(sums, vectors, scratch []float32) {
	for i := range len(vectors) / width {
		kernel.CombineRows(scratch, s.quadratic[:], vectors[i*width:][:width])
		before := sums[i]
		sums[i] = 0
		kernel.AddDots(sums[:i+1], vectors, scratch)
		sums[i] = before + sums[i]/math.Sqrt2
		sums = sums[i+1:]
	}
}

func newMomentSums(space probe.Space, maxLevel, shifts int) *summer {
	s, lines := newSummer(space.Scene, coefficientCounts(space.Scene, maxLevel), probe.LineCount(shifts)), probe.NewLines(space, shifts)
	gathered, f := make([]shares, len(space.Shapes)), new(parts)
	distances, masks, scratch := make([]float32, 2*width), make([]uint64, 2), make([]float32, width)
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
			if maxLevel >= 2 {
				gathered[set].addSecondMoments(levels[2], lines.Vectors.Coordinates, scratch)
			}
		}
		return nil
	}
	return s
}
