// Package spectrum estimates the weight at each level of the Hermite expansion of a set's ±1 indicator f.
//
// A weight is Σ (E f·h)² over the orthonormal polynomials h of its level. A unit sums f·h over several groups of points,
// and averages the products of distinct groups' sums, which is unbiased. The ways differ in which sums they need:
// coefficients.go takes them all, orbits.go one for each class of equal coefficients, and moments.go those up to
// level 2 as a matrix product. Where the sums would be too many, curves.go does without them.
package spectrum

import (
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimators/geometry/probe"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// MaxLevel is the highest level.
const MaxLevel = 8

const (
	width = probe.Width
	// groups is the number of groups in a unit. Pairs within one are lost.
	groups = 8

	maxCoefficients              = 1 << 18
	leastMomentRank, maxMoments  = 48, 1 << 22
	shortestUnit, longestUnit    = 0.5e-3, 0.06
	coefficientSeconds, rowCalls = 0.07e-9, 0.15e-9
)

func allSymmetric(scene *pb.Scene) bool {
	return !slices.ContainsFunc(scene.Shapes, func(shape *pb.Shape) bool { return !sets.Symmetric(shape) })
}

// Choice is a design with its cost.
type Choice struct {
	*pb.HermiteDesign
	Shifts      int
	TileSeconds float64
	Bytes       uint64
	Summary     string
}

// Choose picks the way that is fastest for the scene.
func Choose(scene *pb.Scene, cost probe.Cost, maxLevel int) (Choice, error) {
	c := Choice{HermiteDesign: &pb.HermiteDesign{MaxLevel: uint32(maxLevel), LevelBiases: make([]float64, maxLevel+1)}}
	count, rank, sums := float64(len(scene.Shapes)), float64(scene.Rank), 0.0
	for _, atLevel := range coefficientCounts(scene, maxLevel) {
		sums += atLevel
	}
	pointSeconds, pointsPerTile := cost.DrawSeconds+cost.LabelSeconds+count*3e-9, float64(width)
	if !allSymmetric(scene) {
		pointSeconds += cost.MixSeconds + cost.LabelSeconds
	}
	switch tables := rank * float64(maxLevel) * 2 * probe.EntrySeconds; {
	case exchangeable(scene):
		sums = float64(len(orbitsOf(scene, maxLevel)))
		c.Way, c.TileSeconds = pb.HermiteDesign_WAY_ORBITS, width*(pointSeconds+tables+rank*sums*rowCalls)
		c.Summary = fmt.Sprintf("the coordinates are exchangeable, so the coefficients fall into %v classes", sums)
	case maxLevel <= 2 && rank >= leastMomentRank && !scene.Radial && sums*count <= maxMoments:
		cost.DrawSeconds += count * (sums*coefficientSeconds + rank*width*probe.MultiplySeconds)
		lineSeconds := cost.LineSeconds(2) + count*3e-9
		best := cost.Lines(lineSeconds).Shifts
		// Further shifts still lower the noise in each sum, which counts where the sums are many.
		c.Way, c.Shifts = pb.HermiteDesign_WAY_MOMENTS, min(max(1, best, int(sums/1000)), kernel.MaxShift)
		c.TileSeconds, pointsPerTile = width*(cost.VectorSeconds()+2*float64(c.Shifts)*lineSeconds), float64(width*c.Shifts)
		c.Summary = fmt.Sprintf("sums %v coefficients over %v points from each %d vectors", sums, 2*pointsPerTile, width)
	case sums <= maxCoefficients:
		c.Way, c.TileSeconds = pb.HermiteDesign_WAY_COEFFICIENTS, width*(pointSeconds+tables+count*(sums*coefficientSeconds+float64(maxLevel)*rowCalls))
		c.Summary = fmt.Sprintf("sums %v coefficients", sums)
	case maxLevel <= maxCurveLevel:
		return c, c.designCurves(scene, cost)
	default:
		return c, refusal.Field("max_level", "these sets have %.3g coefficients up to level %d; beyond %d of them the highest level is %d",
			sums, maxLevel, maxCoefficients, maxCurveLevel)
	}
	// Of a unit's variance, 2·sums/points² comes from the noise in each sum, and the rest falls as 1/points.
	// So longer units waste less, but delay the time when the error can be trusted.
	tiles := max(300*math.Sqrt(sums), 4*sums) / pointsPerTile
	tiles = min(max(tiles, shortestUnit/c.TileSeconds), longestUnit/c.TileSeconds)
	c.Tiles, c.Bytes = groups*uint32(math.Ceil(tiles/groups)), uint64(12*sums*count+4*width*rank*float64(maxLevel+2))
	if c.Way == pb.HermiteDesign_WAY_MOMENTS {
		c.Bytes += uint64(8*sums*count + 4*maxBatch*width*rank*(count+1))
		if c.Tiles > groups*maxBatch {
			c.Tiles -= c.Tiles % (groups * maxBatch)
		}
	}
	return c, nil
}

// Unit draws one independent unit, and writes each set's weights from level 0 up.
type Unit func(stream *rng.Stream, weights []float64) error

// New allocates one thread's Unit.
func New(space probe.Space, design *pb.HermiteDesign, shifts int) Unit {
	switch maxLevel := int(design.MaxLevel); design.Way {
	case pb.HermiteDesign_WAY_ORBITS:
		return byGroups(design, newOrbitSums(space, maxLevel))
	case pb.HermiteDesign_WAY_MOMENTS:
		return byGroups(design, newMomentSums(space, maxLevel, shifts, int(design.Tiles/groups)))
	case pb.HermiteDesign_WAY_COEFFICIENTS:
		return byGroups(design, newCoefficientSums(space, maxLevel))
	}
	return byCurves(space, design, shifts)
}

// summer adds f·h over one tile of points after another.
type summer struct {
	// sums has for each set a list for each level. They are taken about a centre, which level 0 adds back.
	sums    [][][]float32
	centres []centre
	points  int
	addTile func(stream *rng.Stream) error
	// endGroup, if set, completes a set's sums.
	endGroup func(set int)
}

func newSummer(scene *pb.Scene, counts []float64, points int) *summer {
	s := &summer{sums: make([][][]float32, len(scene.Shapes)), centres: make([]centre, len(scene.Shapes)), points: points}
	for set := range s.sums {
		for _, count := range counts {
			s.sums[set] = append(s.sums[set], make([]float32, int(count)))
		}
	}
	return s
}

func byGroups(design *pb.HermiteDesign, s *summer) Unit {
	lists := slices.Concat(s.sums...)
	earlier := make([][]float64, len(lists))
	for i, list := range lists {
		earlier[i] = make([]float64, len(list))
	}
	levels, points := int(design.MaxLevel)+1, float64(s.points)*float64(design.Tiles/groups)
	return func(stream *rng.Stream, weights []float64) error {
		clear(weights)
		clear(s.centres)
		for _, sums := range earlier {
			clear(sums)
		}
		for range groups {
			for range design.Tiles / groups {
				if err := s.addTile(stream); err != nil {
					return err
				}
			}
			for set := range s.centres {
				if s.sums[set][0][0] = s.centres[set].takeSum(); s.endGroup != nil {
					s.endGroup(set)
				}
			}
			for i, list := range lists {
				products := 0.0
				for j, sum := range list {
					products += float64(earlier[i][j] * float64(sum))
					earlier[i][j] += float64(sum)
				}
				weights[i] += products
				clear(list)
			}
		}
		for i := range len(s.centres) * levels {
			weights[i] /= groups * (groups - 1) / 2 * points * points
		}
		return nil
	}
}
