package cloud

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Vector is exact: a point in homogeneous coordinates, or a linear function of such points.
type Vector []*big.Int

// Axis returns the i-th unit vector.
func Axis(width, i int) Vector {
	v := make(Vector, width)
	for k := range v {
		v[k] = new(big.Int)
	}
	v[i].SetInt64(1)
	return v
}

// Dot is the inner product.
func (v Vector) Dot(w Vector) *big.Int {
	var term big.Int
	sum := new(big.Int)
	for k := range v {
		sum.Add(sum, term.Mul(v[k], w[k]))
	}
	return sum
}

// Times returns a·v.
func (v Vector) Times(a *big.Int) Vector {
	out := make(Vector, len(v))
	for k := range v {
		out[k] = new(big.Int).Mul(a, v[k])
	}
	return out
}

// Negated returns −v.
func (v Vector) Negated() Vector { return v.Times(big.NewInt(-1)) }

// Combine returns a·v − b·w.
func Combine(a *big.Int, v Vector, b *big.Int, w Vector) Vector {
	var term big.Int
	out := v.Times(a)
	for k := range out {
		out[k].Sub(out[k], term.Mul(b, w[k]))
	}
	return out
}

// BitLen is the length of the longest entry.
func (v Vector) BitLen() (bits int) {
	for _, x := range v {
		bits = max(bits, x.BitLen())
	}
	return bits
}

// Floats rounds v/2^shift.
func (v Vector) Floats(shift int) []float64 {
	out := make([]float64, len(v))
	for k, x := range v {
		if excess := x.BitLen() - 62; excess > 0 {
			out[k] = math.Ldexp(float64(new(big.Int).Rsh(x, uint(excess)).Int64()), excess-shift)
		} else {
			out[k] = math.Ldexp(float64(x.Int64()), -shift)
		}
	}
	return out
}

// Direction rounds the positive multiple of v whose largest entry lies between ½ and 1 in size.
func (v Vector) Direction() []float64 { return v.Floats(v.BitLen()) }

// Pow2 is 2^n.
func Pow2(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

// Pow10 is 10^n.
func Pow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func splitDecimal(number string) (digits string, exponent int) {
	digits, power, scaled := strings.Cut(number, "e")
	if scaled {
		exponent, _ = strconv.Atoi(power)
	}
	return digits, exponent
}

// Integers multiplies canonical numbers by the least power of ten that makes them all whole, and returns its exponent.
func Integers(numbers []string) (whole Vector, places int) {
	for _, number := range numbers {
		_, exponent := splitDecimal(number)
		places = max(places, -exponent)
	}
	for _, number := range numbers {
		digits, exponent := splitDecimal(number)
		x, _ := new(big.Int).SetString(digits, 10)
		if exponent+places > 0 {
			x.Mul(x, Pow10(exponent+places))
		}
		whole = append(whole, x)
	}
	return whole, places
}
