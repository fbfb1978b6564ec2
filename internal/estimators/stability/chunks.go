package stability

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	"github.com/mehler-mc/mehler/internal/sets"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxRounds is prime, so that two chunks are paired up differently in nearly every round.
const maxRounds = sets.ChunkRows - 1

// designChunks chooses how finely to cut the pairs and how often to reassemble them. The variance for each
// drawn pair is about 1/rounds, plus what a single chunk decides, which falls like 1/chunks.
func designChunks(detail *pb.StabilityPlan) design {
	const addSeconds, compareSeconds, maxTableBytes = 0.035e-9, 0.07e-9, 4 << 20
	ball := detail.Shape.GetNormBall()
	points := []*pb.CurvePoint{sets.PlanCurvePoint(ball, 0)}
	for _, c := range detail.Correlations {
		points = append(points, sets.PlanCurvePoint(ball, c.Angle))
	}
	tableBytes := func(chunks int) int { return 4 * len(points) * chunks * sets.ChunkStride }
	rowSeconds := func(chunks, rounds int) float64 {
		return sets.ChunkRowSeconds(ball, chunks, len(points)) + float64(rounds*len(points))*(float64(chunks)*addSeconds+compareSeconds)
	}

	best, bestCost := &pb.ChunkDesign{Points: points}, math.Inf(1)
	for chunks := 2; chunks <= min(int(ball.Dim), 64) && tableBytes(chunks) <= maxTableBytes; chunks++ {
		for rounds := 1; rounds <= maxRounds; rounds += 2 {
			if cost := rowSeconds(chunks, rounds) * (0.02 + 0.45/float64(chunks) + 1/float64(rounds)); cost < bestCost {
				best.Chunks, best.Rounds, bestCost = uint32(chunks), uint32(rounds), cost
			}
		}
	}
	detail.Design = &pb.StabilityPlan_Chunks{Chunks: best}
	return design{
		vectors:     2 * sets.ChunkRows,
		pairs:       sets.ChunkRows * uint64(best.Rounds),
		seconds:     sets.ChunkRows * rowSeconds(int(best.Chunks), int(best.Rounds)),
		threadBytes: 128<<10 + uint64(tableBytes(int(best.Chunks))),
		summary: []string{
			fmt.Sprintf("a ball of radius %.9g in the ℓ%v norm", ball.Radius, ball.P),
			fmt.Sprintf("a unit cuts %d pairs into %d chunks and reassembles them %d times", sets.ChunkRows, best.Chunks, best.Rounds),
		},
	}
}

// reassembly has pair i of round r take chunk c from pair i + c·r.
func reassembly(d *pb.ChunkDesign) kernel.Windows {
	var starts []uint32
	for round := range d.Rounds {
		for row := uint32(0); row < sets.ChunkRows; row += kernel.SumColumns {
			for chunk := range d.Chunks {
				starts = append(starts, chunk*sets.ChunkStride+(row+chunk*round%maxRounds)%sets.ChunkRows)
			}
		}
	}
	return kernel.NewWindows(starts, int(d.Chunks))
}

func prepareChunks(detail *pb.StabilityPlan) func() unit {
	d := detail.GetChunks()
	windows := reassembly(d)
	return func() unit {
		chunker := sets.NewChunker(detail.Shape.GetNormBall(), int(d.Chunks), d.Points)
		first, second := make([]uint64, windows.Sums()), make([]uint64, windows.Sums())
		return func(stream *rng.Stream, counts []float64) {
			chunker.Draw(stream)
			clear(first)
			for i, point := range d.Points {
				windows.SumsAbove(second, chunker.Table(i), point.Threshold)
				flips := 0
				for j, mask := range second {
					flips += bits.OnesCount64(mask ^ first[j])
				}
				// Against an empty mask, the first point's flips are its count outside.
				if counts[i] = float64(flips); i == 0 {
					copy(first, second)
				}
			}
		}
	}
}
