package kernel

import (
	"math/bits"
	"unsafe"
)

//go:generate env GOFLAGS=-tags=purego FAMILY=bitslice go run -C gen . -out ../bitslice_avx2_amd64.s -stubs ../bitslice_avx2_amd64.go -pkg kernel

// RowBits is the number of points that bit-sliced code handles at once.
const RowBits = 256

// Row holds one bit for each of RowBits points.
type Row [RowBits / 64]uint64

// FullRow has every bit set.
var FullRow = Row{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}

// Count is the number of bits set.
func (r *Row) Count() int {
	return bits.OnesCount64(r[0]) + bits.OnesCount64(r[1]) + bits.OnesCount64(r[2]) + bits.OnesCount64(r[3])
}

// Bit returns one point's bit.
func (r *Row) Bit(point int) uint64 { return r[point>>6&3] >> (point & 63) & 1 }

// bitsliceKernels is one implementation of the family that works on rows of bits.
type bitsliceKernels struct {
	biasedRows func(dst, coins []Row, chance uint64, digits int) (done int)
	xorRows    func(dst, a, b []Row)
	countRows  func(counts []uint64, rows []Row, mask *Row) (total int)
	signedSums func(sums *[RowBits]float32, rows []Row, weights []float32)
	anyTerm    func(dst *Row, rows []Row, literals []Literal, ends []uint32)
	eachTerm   func(all, allButOne, rows []Row, literals []Literal, ends []uint32)
	pivotRows  func(pivots, several, x, all, allButOne []Row, none, one *Row) (unsettled uint64)
	addRows    func(planes, rows []Row, literals []Literal)
	topDigits  func(dst, table, offset []Row, starts [][Addends]uint32)
	runGates   func(rows []Row, gates []gate)

	transpose     func(rows *[64]Row)
	numbers       func(numbers *[RowBits]uint32, digits []Row)
	countPositive func(counts *[PanelColumns]uint32, scales *Panel, u, v, slopes []float32, stride int, margin float32) (near uint32)
}

var portableBitslice = bitsliceKernels{
	biasedRows: biasedRowsGo,
	xorRows:    xorRowsGo,
	countRows:  countRowsGo,
	signedSums: signedSumsGo,
	anyTerm:    anyTermGo,
	eachTerm:   eachTermGo,
	pivotRows:  pivotRowsGo,
	addRows:    addRowsGo,
	topDigits:  topDigitsGo,
	runGates:   runGatesGo,

	transpose:     transposeGo,
	numbers:       numbersGo,
	countPositive: countPositiveGo,
}

var activeBitslice = portableBitslice

// Rows fills dst with fair bits.
func (g *Generator) Rows(dst []Row) {
	g.Words(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(dst))), len(dst)*Lanes))
}

// BiasedRows fills dst with bits that are each set with probability chance/2^64, exactly. It overwrites coins, which
// has more than 64 rows.
func (g *Generator) BiasedRows(dst, coins []Row, chance uint64) {
	const usualTosses = 10 // until all the points of a row are decided
	require(len(coins) > 64, "too few coins")
	digits := 64 - bits.TrailingZeros64(chance)
	for len(dst) > 0 {
		tosses := coins[:min(len(coins), 1+digits+len(dst)*min(digits, usualTosses))]
		g.Rows(tosses)
		dst = dst[activeBitslice.biasedRows(dst, tosses, chance, digits):]
	}
}

// biasedRowsGo has each point toss coins until the first head, and take the binary digit of the chance at that place.
// It begins a row only if there are coins for all the digits, so that stopping does not depend on that row's tosses.
func biasedRowsGo(dst, coins []Row, chance uint64, digits int) (done int) {
	for ; done < len(dst) && len(coins) >= digits; done++ {
		dst[done] = Row{}
		for left, open := chance, FullRow; left != 0 && open != (Row{}); left, coins = left<<1, coins[1:] {
			for w, head := range &coins[0] {
				dst[done][w] |= open[w] & head & -(left >> 63)
				open[w] &^= head
			}
		}
	}
	return done
}

// XorRows sets dst to a xor b.
func XorRows(dst, a, b []Row) { activeBitslice.xorRows(dst, a[:len(dst)], b[:len(dst)]) }

func xorRowsGo(dst, a, b []Row) {
	for i := range dst {
		for w := range dst[i] {
			dst[i][w] = a[i][w] ^ b[i][w]
		}
	}
}

// CountRows adds to each count the number of bits that its row shares with the mask, and returns the sum of those numbers.
func CountRows(counts []uint64, rows []Row, mask *Row) int {
	return activeBitslice.countRows(counts[:len(rows)], rows, mask)
}

func countRowsGo(counts []uint64, rows []Row, mask *Row) (total int) {
	for i := range rows {
		count := 0
		for w := range mask {
			count += bits.OnesCount64(rows[i][w] & mask[w])
		}
		counts[i] += uint64(count)
		total += count
	}
	return total
}

// SignedSums adds each row's weight to the sums of the points whose bit is set, and subtracts it from the others.
func SignedSums(sums *[RowBits]float32, rows []Row, weights []float32) {
	activeBitslice.signedSums(sums, rows, weights[:len(rows)])
}

func signedSumsGo(sums *[RowBits]float32, rows []Row, weights []float32) {
	for i, weight := range weights {
		signed := [2]float32{-weight, weight}
		for point := range sums {
			sums[point] += signed[rows[i].Bit(point)]
		}
	}
}
