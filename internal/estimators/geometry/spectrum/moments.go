package spectrum

import (
	"math"

	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
)

// shares gathers f over the points (x ± z)/√2 of a tile, as weights on the tile's own vectors G.
// The points' Σ f·y is then G·linear, and their Σ f·y·yᵀ is G·quadratic·Gᵀ, however many they are.
type shares struct {
	// asOwn and asPartner have each vector's weights where it is x and where it is z, by parity. A partner's
	// are kept at its column plus the shift, unwrapped.
	asOwn     parts
	asPartner [2][2 * width]float32
	// cross has a row for each shift, with the weights of x·zᵀ + z·xᵀ.
	cross     [kernel.MaxShift + 1]columns
	linear    columns
	quadratic [width * width]float32
}

func (s *shares) add(f *parts, shift int, sign float32) {
	for parity, factor := range [...]float32{1, sign} {
		partners := s.asPartner[parity][shift:][:width]
		kernel.Mix(s.asOwn[parity][:], s.asOwn[parity][:], f[parity][:], 1, 1)
		kernel.Mix(partners, partners, f[parity][:], 1, factor)
	}
	kernel.Mix(s.cross[shift][:], s.cross[shift][:], f[0][:], 1, sign/2)
}

// gather writes the weights, empties the shares, and returns the sum of f's even part.
func (s *shares) gather(shifts int) (total float32) {
	for c := range width {
		total += s.asOwn[0][c]
		if shifts == 0 { // the points are the vectors
			s.quadratic[c*width+c], s.linear[c] = s.asOwn[0][c], s.asOwn[1][c]
			continue
		}
		s.quadratic[c*width+c] = (s.asOwn[0][c] + s.asPartner[0][c] + s.asPartner[0][c+width]) / 2
		s.linear[c] = (s.asOwn[1][c] + s.asPartner[1][c] + s.asPartner[1][c+width]) / math.Sqrt2
		for shift := 1; shift <= shifts; shift++ {
			partner := (c + shift) % width
			s.quadratic[c*width+partner], s.quadratic[partner*width+c] = s.cross[shift][c], s.cross[shift][c]
		}
	}
	s.asOwn, s.asPartner = parts{}, [2][2 * width]float32{}
	clear(s.cross[:shifts+1])
	return total
}

// addSecondMoments adds the lower triangle row by row. Level 2's polynomials are y[i]·y[j] and (y[i]² − 1)/√2.
func (s *shares) addSecondMoments(sums, vectors, scratch []float32, total float32) {
	for i := range len(vectors) / width {
		kernel.CombineRows(scratch, s.quadratic[:], vectors[i*width:][:width])
		before := sums[i]
		sums[i] = -total
		kernel.AddDots(sums[:i+1], vectors, scratch)
		sums[i] = before + sums[i]/math.Sqrt2
		sums = sums[i+1:]
	}
}

func newMomentSums(space probe.Space, maxLevel, shifts int) *summer {
	s, lines := newSummer(space.Scene, coefficientCounts(space.Scene, maxLevel), probe.LineCount(shifts)), probe.NewLines(space, shifts)
	gathered, means, f := make([]shares, len(space.Shapes)), make([]float32, len(space.Shapes)), new(parts)
	distances, masks, scratch := make([]float32, 2*width), make([]uint64, 2), make([]float32, width)
	scale := float32(1 / math.Sqrt2)
	if shifts == 0 {
		scale = 0.5
	}
	s.addTile = func(stream *rng.Stream) error {
		lines.Draw(stream)
		for set := range means {
			means[set] = s.centres[set].mean() // the tile's points are dependent, so its own may not enter
		}
		for shift, sign := range lines.All() {
			kernel.Mix(distances[:width], lines.Lengths[:], lines.Lengths[:], scale, 0)
			kernel.Mix(distances[width:], lines.Lengths[:], lines.Lengths[:], -scale, 0)
			for set := range gathered {
				if err := lines.Inside(set, distances, masks); err != nil {
					return err
				}
				s.centres[set].add(masks[0])
				s.centres[set].add(masks[1])
				f.split(masks[0], masks[1], means[set])
				gathered[set].add(f, shift, sign)
			}
		}
		for set, levels := range s.sums {
			total := gathered[set].gather(shifts)
			if maxLevel >= 1 {
				kernel.AddDots(levels[1], lines.Vectors.Coordinates, gathered[set].linear[:])
			}
			if maxLevel >= 2 {
				gathered[set].addSecondMoments(levels[2], lines.Vectors.Coordinates, scratch, total)
			}
		}
		return nil
	}
	return s
}
