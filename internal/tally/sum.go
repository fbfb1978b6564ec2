package tally

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// A sum is a 256-bit fixed-point number. Integers add exactly, so the order of merging cannot matter.
const (
	sumBytes     = 32
	fractionBits = 128
	// maxBlockSum leaves room for 2^47 blocks.
	maxBlockSum = 1 << 80
)

// putSum writes x, cut toward zero at 2^−128, over zeroed bytes.
func putSum(dst []byte, x float64) error {
	if !(math.Abs(x) < maxBlockSum) {
		return fmt.Errorf("a block's sum is %g, which is outside ±2^80", x)
	}
	fraction, exponent := math.Frexp(math.Abs(x))
	mantissa, shift := uint64(fraction*(1<<53)), exponent-53+fractionBits
	if shift < 0 {
		mantissa, shift = mantissa>>-shift, 0
	}
	var limbs [sumBytes / 8]uint64
	limbs[shift/64], limbs[shift/64+1] = mantissa<<(shift%64), mantissa>>(64-shift%64)
	var borrow uint64
	for i, limb := range limbs {
		if x < 0 {
			limb, borrow = bits.Sub64(0, limb, borrow)
		}
		binary.LittleEndian.PutUint64(dst[8*i:], limb)
	}
	return nil
}

func addSums(dst, src []byte) {
	var carry uint64
	for i := 0; i < len(dst); i += 8 {
		if i%sumBytes == 0 {
			carry = 0
		}
		var limb uint64
		limb, carry = bits.Add64(binary.LittleEndian.Uint64(dst[i:]), binary.LittleEndian.Uint64(src[i:]), carry)
		binary.LittleEndian.PutUint64(dst[i:], limb)
	}
}

// sumAt returns a sum in units of 2^−128.
func sumAt(sums []byte, i int) *big.Int {
	bigEndian := slices.Clone(sums[i*sumBytes : (i+1)*sumBytes])
	slices.Reverse(bigEndian)
	sum := new(big.Int).SetBytes(bigEndian)
	if bigEndian[0] >= 0x80 {
		sum.Sub(sum, new(big.Int).Lsh(big.NewInt(1), 8*sumBytes))
	}
	return sum
}

// toFloat rounds n·2^exponent to float64.
func toFloat(n *big.Int, exponent int) float64 {
	rounded, _ := n.Float64()
	return math.Ldexp(rounded, exponent)
}
