package cube

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/mehler-mc/mehler/internal/kernel"
)

// Everywhere goes through all the points of a small cube in order: variable i of point p is bit i of p.
// Fewer than 256 points repeat to fill the batch.
func Everywhere(variables int) iter.Seq[[]Row] {
	return func(yield func([]Row) bool) {
		const inBatch = 8
		x := make([]Row, variables)
		for i := range min(variables, inBatch) {
			for point := range Batch {
				x[i][point/64] |= uint64(point>>i&1) << (point % 64)
			}
		}
		for start := 0; start < 1<<variables; start += Batch {
			for i := inBatch; i < variables; i++ {
				if x[i] = (Row{}); start>>i&1 == 1 {
					x[i] = kernel.FullRow
				}
			}
			if !yield(x) {
				return
			}
		}
	}
}

// Numbers reads each point's bits as a binary number, with the lowest digit in the first of at most 32 rows.
func Numbers(numbers *[Batch]uint32, digits []Row) {
	clear(numbers[:])
	for shift := 0; shift < len(digits); shift += 8 {
		eight := digits[shift:min(shift+8, len(digits))]
		for group := range Batch / 8 {
			var bytes uint64
			for i := range eight {
				bytes |= eight[i][group/8] >> (group % 8 * 8) & 0xff << (i * 8 & 63)
			}
			bytes = transposeBytes(bytes)
			for i := range 8 {
				numbers[8*group+i] |= uint32(bytes&0xff) << (shift & 31)
				bytes >>= 8
			}
		}
	}
}

// transposeBytes transposes a matrix of 8 × 8 bits.
func transposeBytes(x uint64) uint64 {
	t := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= t ^ t<<7
	t = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= t ^ t<<14
	t = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ t ^ t<<28
}

// Transpose exchanges bit j of word i with bit i of word j.
func Transpose(m *[64]uint64) {
	for half, mask := 32, uint64(1<<32-1); half > 0; half, mask = half/2, mask^mask<<(half/2) {
		for i := 0; i < 64; i = (i + half + 1) &^ half {
			t := (m[i&63]>>(half&63) ^ m[(i+half)&63]) & mask
			m[i&63] ^= t << (half & 63)
			m[(i+half)&63] ^= t
		}
	}
}

// Words is the length of a point with the given number of variables, at one bit each.
func Words(variables int) int { return (variables + 63) / 64 }

// ToPoints writes a batch point by point, each as Words(len(x)) words.
func ToPoints(points []uint64, x []Row) {
	var square [64]uint64
	words := Words(len(x))
	for word := range words {
		rows := x[64*word : min(64*word+64, len(x))]
		for w := range len(Row{}) {
			clear(square[len(rows):])
			for i := range rows {
				square[i] = rows[i][w]
			}
			Transpose(&square)
			for point, variables := range &square {
				points[(64*w+point)*words+word] = variables
			}
		}
	}
}

// Counter counts the variables that are +1 at each point of a batch.
type Counter struct {
	all    kernel.Terms
	digits []Row
	counts [Batch]uint32
}

// NewCounter returns a counter for batches with the given number of variables.
func NewCounter(variables int) *Counter {
	c, literals := &Counter{digits: make([]Row, bits.Len(uint(variables)))}, make([]kernel.Literal, variables)
	for i := range literals {
		literals[i] = kernel.NewLiteral(i, false)
	}
	c.all.Append(literals...)
	return c
}

// Count returns the counts, which last until the next call.
func (c *Counter) Count(x []Row) *[Batch]uint32 {
	clear(c.digits)
	c.all.AddTerm(c.digits, x, 0)
	Numbers(&c.counts, c.digits)
	return &c.counts
}

// Differ counts the points at which two rows differ.
func Differ(a, b *Row) int {
	difference := Row{a[0] ^ b[0], a[1] ^ b[1], a[2] ^ b[2], a[3] ^ b[3]}
	return difference.Count()
}

// FullRows returns rows with every bit set.
func FullRows(count int) []Row { return slices.Repeat([]Row{kernel.FullRow}, count) }
