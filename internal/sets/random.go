package sets

import (
	"encoding/binary"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxRandomEntries keeps the random normals within 1 GiB on each worker.
const maxRandomEntries = 1 << 28

func (c *checker) randomSlabs(s *pb.RandomSlabs) Planner {
	c.size("half_width", s.HalfWidth)
	return c.random(s.Count, interval{-s.GetHalfWidth(), s.GetHalfWidth()}, s.Seed, s.Poisson)
}

func (c *checker) randomHalfspaces(h *pb.RandomHalfspaces) Planner {
	c.require(h.Threshold != nil, "threshold", "missing")
	c.require(!math.IsNaN(h.GetThreshold()), "threshold", "is not a number")
	return c.random(h.Count, interval{math.Inf(-1), h.GetThreshold()}, h.Seed, h.Poisson)
}

func (c *checker) random(given *uint64, r interval, seed uint64, poisson bool) Planner {
	if c.require(given != nil, "count", "missing"); given == nil {
		return nil
	}
	count := *given
	c.require(count >= 1 && count <= MaxDim, "count", "%d is outside 1 to %d", count, MaxDim)
	c.require(count*min(count, uint64(c.dim)) <= maxRandomEntries, "count",
		"%d normals in %d dimensions are too many: count × min(count, dim) may be at most %d", count, c.dim, maxRandomEntries)
	return func(dim int) *pb.Shape {
		drawn := int(count)
		if poisson {
			drawn = int(distuv.Poisson{Lambda: float64(count), Src: rng.New(normalsSeed(seed), math.MaxUint64)}.Rand())
		}
		if drawn == 0 {
			return repeated(1, everything)
		}
		shape := repeated(drawn, r)
		if f := shape.GetFacets(); f.Count > 1 {
			f.Normals = &pb.Facets_Random{Random: &pb.RandomNormals{Dim: uint64(dim), Seed: seed}}
		}
		return shape
	}
}

func normalsSeed(seed uint64) []byte { return binary.LittleEndian.AppendUint64([]byte("facets"), seed) }

// randomRows returns the function that writes each uniform unit normal in turn, in the basis that Gram–Schmidt
// would give (Bartlett's decomposition): row i has i Gaussian entries and then the length of all the rest.
// So the cost does not depend on the dimension beyond the count, and a larger count adds to the same normals.
func randomRows(n *pb.RandomNormals, rank int) func(i int, row []float32) {
	stream, dim := rng.New(normalsSeed(n.Seed), 0), int(n.Dim)
	normals := make([]float32, kernel.RoundUp(rank, kernel.NormalBatch))
	return func(i int, row []float32) {
		row = row[:min(i+1, rank)]
		stream.Normals(normals[:kernel.RoundUp(len(row), kernel.NormalBatch)])
		copy(row, normals)
		if i < rank {
			stream.CentredChiSquares(normals[:kernel.NormalBatch], dim-i)
			row[i] = float32(math.Sqrt(max(1e-12, float64(normals[0])+float64(dim-i))))
		}
		square := 0.0
		for _, x := range row {
			square += float64(x) * float64(x) // exact, so fusing changes nothing
		}
		length := math.Sqrt(square)
		for j, x := range row {
			row[j] = float32(float64(x) / length)
		}
	}
}
