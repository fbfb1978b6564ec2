package boolean

import (
	"math"
	"math/bits"
	"sync"

	"github.com/mehler-mc/mehler/internal/cube"
	"github.com/mehler-mc/mehler/internal/rng"
)

// slice draws the variables that a function reads from uniform points of a slice. Threads may share it.
type slice interface {
	draw(x []cube.Row, random *rng.Buffer, space *sliceSpace)
}

// sliceSpace is a thread's working memory.
type sliceSpace struct {
	counter *cube.Counter
	coins   rng.Coins
	words   [4 * cube.Batch]uint64
	numbers [cube.Batch]uint32
}

// halfBits is the length of the strings that are listed.
const halfBits = 16

// newSlice also gives the time for a batch.
func newSlice(f *cube.Function, ones int) (_ slice, seconds float64) {
	n := len(f.Variables)
	if n <= 2*halfBits {
		return newListedSlice(n, ones, f.Dim), cube.Batch * 7e-9
	}
	return newCorrectedSlice(n, ones, f.Dim), 10e-9*float64(n) + cube.Batch*(10e-9+3e-9*math.Sqrt(float64(n)))
}

// stringsByOnes lists the strings with each number of ones in increasing order, so that the shorter ones come first.
var stringsByOnes = sync.OnceValue(func() (lists [halfBits + 1][]uint16) {
	for s := range 1 << halfBits {
		ones := bits.OnesCount(uint(s))
		lists[ones] = append(lists[ones], uint16(s))
	}
	return lists
})

// listedSlice is for few variables. It draws the number of ones in each half of them, and a listed string with so many.
type listedSlice struct {
	lowBits int
	lowOnes rng.Alias
	cases   []sliceCase
}

// sliceCase is for one number of ones in the low half. It has a list for each entry of highOnes.
type sliceCase struct {
	lows     []uint16
	highOnes rng.Alias
	highs    [][]uint16
}

func newListedSlice(n, ones, dim int) *listedSlice {
	strings := func(length, ones int) []uint16 {
		return stringsByOnes()[ones][:int(math.Round(cube.Binomial(length, ones)))]
	}
	low := rng.OnesAmong(n/2, ones, dim)
	s := &listedSlice{lowBits: n / 2, lowOnes: low.Table}
	for i := range low.Table {
		high := rng.OnesAmong(n-n/2, ones-low.Least-i, dim-n/2)
		c := sliceCase{lows: strings(n/2, low.Least+i), highOnes: high.Table}
		for j := range high.Table {
			c.highs = append(c.highs, strings(n-n/2, high.Least+j))
		}
		s.cases = append(s.cases, c)
	}
	return s
}

func (s *listedSlice) draw(x []cube.Row, random *rng.Buffer, space *sliceSpace) {
	random.Fill(space.words[:])
	for point := range space.numbers {
		w := (*[4]uint64)(space.words[4*point:])
		c := &s.cases[s.lowOnes.At(w[0])]
		highs := c.highs[c.highOnes.At(w[1])]
		low, _ := bits.Mul64(w[2], uint64(len(c.lows)))
		high, _ := bits.Mul64(w[3], uint64(len(highs)))
		space.numbers[point] = uint32(c.lows[low]) | uint32(highs[high])<<(s.lowBits&31)
	}
	cube.ToDigits(x, &space.numbers)
}

// correctedSlice starts from independent bits, and flips uniformly chosen ones until there are as many as wanted.
// No step favours a variable, so that is exact.
type correctedSlice struct {
	// negated is set where ones are the more common; zeros are then drawn in their place.
	negated bool
	chance  uint64
	wanted  rng.Lottery
}

func newCorrectedSlice(n, ones, dim int) correctedSlice {
	rarer := min(ones, dim-ones)
	chance := float64(rarer) / float64(dim)
	if chance < 0.25 { // a rare bit is slow to find and clear, so start with too few
		chance = max(0, chance-float64(2*math.Sqrt(chance/float64(n))))
	}
	digits := 2 + bits.Len(uint(n))/2 // more would take random bits and save no flips
	return correctedSlice{rarer != ones, uint64(math.Round(math.Ldexp(chance, digits))) << (64 - digits), rng.OnesAmong(n, rarer, dim)}
}

func (s correctedSlice) draw(x []cube.Row, random *rng.Buffer, space *sliceSpace) {
	random.BiasedRows(x, s.chance, &space.coins)
	for point, count := range space.counter.Count(x) {
		surplus := int(count) - s.wanted.At(random.Uint64())
		w, shift, wrong := point/64, uint(point%64), uint64(-surplus)>>63
		for left := uint64(max(surplus, -surplus)); left > 0; {
			i, _ := bits.Mul64(random.Uint64(), uint64(len(x)))
			flip := x[i][w]>>shift&1 ^ wrong ^ 1
			x[i][w] ^= flip << shift
			left -= flip
		}
	}
	if s.negated {
		for i := range x {
			x[i][0], x[i][1], x[i][2], x[i][3] = ^x[i][0], ^x[i][1], ^x[i][2], ^x[i][3]
		}
	}
}
