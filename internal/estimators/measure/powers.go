package measure

import (
	"fmt"

	"github.com/mehler-mc/mehler/internal/estimators/measure/lattice"
	"github.com/mehler-mc/mehler/internal/kernel"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// The map from a normal value to ln |z| has its knots from −knotReach to knotReach, and goes on straight beyond them.
const knotReach, knotsPerNormal = 8, 64

// piece is one straight part of that map.
type piece struct{ start, rise, logSlope float64 }

// powersSampler serves a rare side of a ball of the p-norm. It draws each ln |z| as a piecewise linear map of a normal
// value g. The weight is that of the map as it is tabulated, so the table's accuracy affects only the variance.
func powersSampler(design *pb.PowersDesign) sampler {
	const coordinateSeconds = 6e-9
	return pointwise(sampler{
		summary:     fmt.Sprintf("exponential tilting of the %d powers in a norm", design.Dim),
		seconds:     float64(design.Dim) * coordinateSeconds,
		threadBytes: 4 * tileRows * columns,
		prepare: func(logScale float64) func() draw {
			pieces := make([]piece, len(design.Knots)-1)
			for i := range pieces {
				rise := design.Knots[i+1] - design.Knots[i]
				// The 2 is for the two signs of z.
				pieces[i] = piece{design.Knots[i], rise, kernel.PathLog(2 * knotsPerNormal * rise)}
			}
			return func() draw { return (&powersDraw{design: design, pieces: pieces, logScale: logScale}).draw }
		},
	})
}

type powersDraw struct {
	design   *pb.PowersDesign
	pieces   []piece
	logScale float64

	source             normals
	tile               [tileRows * columns]float32
	powers, logWeights wideSums
	square, power      kernel.PathRow
}

func (d *powersDraw) draw(points *lattice.Points, sums *sums) {
	d.powers, d.logWeights = wideSums{}, wideSums{}
	d.source.chunks(d.tile[:], int(d.design.Dim), points, 0, func(_ int, rows []float32) {
		for i := range len(rows) / kernel.Paths {
			d.addCoordinate(i%lattice.Batches, (*[kernel.Paths]float32)(rows[i*kernel.Paths:]))
		}
	})
	for batch := range lattice.Batches {
		weights := &d.logWeights[batch]
		weights.Exp(d.logScale)
		for i, sum := range &d.powers[batch] {
			if sum > float64(d.design.Dim) != d.design.Above {
				weights[i] = 0
			}
		}
		sums.addRow(batch, weights)
	}
}

func (d *powersDraw) addCoordinate(batch int, normals *[kernel.Paths]float32) {
	logWeights, p, origin := &d.logWeights[batch], d.design.P, d.design.Origin
	for i, normal := range normals {
		g := float64(normal)
		at := float64((g + knotReach) * knotsPerNormal)
		index := min(max(int(at), 0), len(d.pieces)-1)
		piece := &d.pieces[index]
		t := piece.start + float64((at-float64(index))*piece.rise)
		logWeights[i] += t + piece.logSlope + float64(0.5*g*g)
		d.square[i], d.power[i] = t+t, p*(t-origin)
	}
	d.square.Exp(0)
	d.power.Exp(0)
	logWeights.AddQuadratic(&d.square, 0, -0.5)
	d.powers[batch].AddQuadratic(&d.power, 0, 1)
}
