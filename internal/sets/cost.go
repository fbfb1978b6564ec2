package sets

import (
	"math"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Nominal seconds for each operation on one AVX2 core. Plans size their blocks by these, never by a clock.
const (
	normalSeconds    = 0.6e-9
	multiplySeconds  = 0.025e-9
	scanSeconds      = 0.12e-9
	partnerSeconds   = 0.25e-9
	arcSeconds       = 1.5e-9
	termSeconds      = 0.08e-9
	powerSeconds     = 0.7e-9
	chiSquareSeconds = 7e-9
)

// CutterCost describes the work and memory of a Cutter.
type CutterCost struct {
	VectorSeconds, PlaneSeconds float64
	ArcsPerPlane                float64
	SharedBytes, VectorBytes    uint64
}

// CostOfCutting counts a Cutter's operations.
func CostOfCutting(f *pb.Facets) CutterCost {
	count, rank := float64(f.Count), float64(Rank(f))
	cost := CutterCost{VectorSeconds: rank * normalSeconds, SharedBytes: 4 * uint64(len(f.Lower)+len(f.Upper))}
	if f.Normals != nil {
		cost.VectorSeconds += (count - min(count, rank)/2) * rank * multiplySeconds
		cost.SharedBytes += 4 * uint64(count*rank)
		cost.VectorBytes = 4 * uint64(rank)
	}
	symmetric := Symmetric(shapeOf(f))
	for r, n := range runs(f) {
		thresholds := []float64{r.upper, -r.lower}
		if symmetric {
			thresholds = thresholds[:1]
		}
		for _, t := range thresholds {
			if t = max(0, t); finite(t) {
				cost.VectorSeconds += n * scanSeconds
				cost.PlaneSeconds += n * 2 * math.Erfc(t/2) * partnerSeconds
				cost.ArcsPerPlane += n * math.Exp(-t*t/2)
			}
		}
	}
	cost.PlaneSeconds += cost.ArcsPerPlane * arcSeconds
	return cost
}

// ChunkRowSeconds counts the operations for one pair of a Chunker's draw.
func ChunkRowSeconds(ball *pb.NormBall, chunks, points int) float64 {
	if ball.P == 2 {
		return float64(chunks) * (2*chiSquareSeconds + 4*normalSeconds + 3*float64(points)*termSeconds)
	}
	term := termSeconds
	if needsPower(ball) {
		term += powerSeconds
	}
	return float64(ball.Dim) * (2*normalSeconds + float64(points)*term)
}
