package kernel

import (
	"math"
	"math/bits"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

// Generator is eight lanes of xoshiro128++ (Blackman and Vigna), indexed by state word and then by lane.
type Generator [4][Lanes]uint32

// Words fills dst with random bit patterns, lane by lane. Its length is a multiple of Lanes.
// They are kept as float32 so that Normals can work in place.
func (g *Generator) Words(dst []float32) {
	require(len(dst)%Lanes == 0, "words come in whole vectors")
	active.words(g, dst)
}

// Normals fills dst, whose length is a multiple of NormalBatch, with standard normal values by Box–Muller.
// The one radius in a million that 32 bits cannot resolve takes more bits from refine.
func (g *Generator) Normals(dst []float32, refine func() uint64) {
	require(len(dst)%NormalBatch == 0, "normals come in whole batches")
	const piece = 2048 // both passes stay in the first-level cache
	for ; len(dst) > 0; dst = dst[min(piece, len(dst)):] {
		rest := dst[:min(piece, len(dst))]
		active.words(g, rest)
		for rest = rest[active.boxMuller(rest):]; len(rest) > 0; rest = rest[active.boxMuller(rest):] {
			turnBatch(rest, refine)
			rest = rest[NormalBatch:]
		}
	}
}

func wordsGo(g *Generator, dst []float32) {
	for lane := range Lanes {
		s0, s1, s2, s3 := g[0][lane], g[1][lane], g[2][lane], g[3][lane]
		for i := lane; i < len(dst); i += Lanes {
			dst[i] = math.Float32frombits(bits.RotateLeft32(s0+s3, 7) + s0)
			shifted := s1 << 9
			s2 ^= s0
			s3 ^= s1
			s1 ^= s2
			s0 ^= s3
			s2 ^= shifted
			s3 = bits.RotateLeft32(s3, 11)
		}
		g[0][lane], g[1][lane], g[2][lane], g[3][lane] = s0, s1, s2, s3
	}
}

// boxMullerGo turns batches of words into normals, and stops before a batch that holds a rare radius word.
func boxMullerGo(values []float32) (done int) {
	for ; done < len(values); done += NormalBatch {
		for _, word := range values[done : done+NormalBatch/2] {
			if math.Float32bits(word) < numbers.RareWord {
				return done
			}
		}
		turnBatch(values[done:], nil)
	}
	return done
}

// turnBatch takes radii from the first half of a batch and angles from the second.
// An angle covers half the circle; the lowest bit of the radius word picks the half.
func turnBatch(batch []float32, refine func() uint64) {
	const half = NormalBatch / 2
	for i := range half {
		word := math.Float32bits(batch[i])
		var logUniform float32
		if word < numbers.RareWord {
			// Given that it is rare, the uniform is uniform on (0, 2^−20).
			logUniform = log2Over(float32(float64(refine()>>11|1)), 53+20)
		} else {
			logUniform = log2Over(float32(int32(word>>1|1)), 31)
		}
		radius := sqrt(float32(logUniform * numbers.MinusTwoLn2))
		radius = math.Float32frombits(math.Float32bits(radius) ^ word<<31)

		t := float32(float32(int32(math.Float32bits(batch[half+i]))) * (1.0 / (1 << 31)))
		square := float32(t * t)
		batch[i] = radius * horner(numbers.Cos[:], square)
		batch[half+i] = radius * float32(t*horner(numbers.Sin[:], square))
	}
}
