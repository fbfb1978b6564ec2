package overlap

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// The barycentric subdivision of a simplex's boundary is a sphere. Its vertices are the proper subsets of dim+1 elements,
// and its faces are chains of them. All faces look alike, so a point is just its weights on {1}, {1, 2}, …, {1, …, dim}.

// barycentricSets tells which sets hold a point: those of the elements 1 to elements, and perhaps that of the large subsets.
// A subset takes part if its weight, halved if it is large, is within the thickness of the greatest.
func barycentricSets(weights []float32, thickness float64) (elements int, large bool) {
	elements = leastOverlap(len(weights)) - 1
	ofLarge := greatest(weights[elements:]) / 2
	floor := (1 - thickness) * max(greatest(weights[:elements]), ofLarge)
	for elements > 0 && float64(weights[elements-1]) < floor {
		elements--
	}
	return elements, ofLarge >= floor
}

// greatest compares bits, which order weights just as well and need no branch.
func greatest(weights []float32) float64 {
	var most uint32
	for _, w := range weights {
		most = max(most, math.Float32bits(w))
	}
	return float64(math.Float32frombits(most))
}

// barycentricPoints draws uniform points of a face. Up to scale their weights are independent exponential values,
// each the sum of two squared normal ones.
func barycentricPoints(dim int, thickness float64) (most int, _ func() sampler) {
	return leastOverlap(dim), func() sampler {
		// Large dimensions take one point at a time, to stay in the cache.
		points := batch
		if dim > batch {
			points = 1
		}
		half := kernel.RoundUp(points*dim, kernel.NormalBatch)
		normals := make([]float32, 2*half)
		return func(stream *rng.Stream, units int, into *census) {
			for range units / points {
				stream.Normals(normals)
				weights := normals[:half]
				for i, y := range normals[half:][:len(weights)] {
					weights[i] = float32(weights[i]*weights[i]) + float32(y*y)
				}
				for i := range points {
					point := weights[i*dim:][:dim]
					count, large := barycentricSets(point, thickness)
					if large {
						count++
					}
					if into.add(count) {
						into.offer(count, point)
					}
				}
			}
		}
	}
}

func describeBarycentric(weights []float32, thickness float64) []*pb.Fact {
	elements, large := barycentricSets(weights, thickness)
	var sets []float64
	for i := range elements {
		sets = append(sets, float64(i+1))
	}
	if large {
		sets = append(sets, float64(len(weights)+2))
	}
	point := widen(weights)
	floats.Scale(1/floats.Sum(point), point)
	return []*pb.Fact{fact("witness_weights", point), fact("witness_sets", sets)}
}
