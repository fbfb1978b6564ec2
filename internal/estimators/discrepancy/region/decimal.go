package region

import (
	"fmt"
	"math/big"
	"strconv"

	"github.com/mehler-mc/mehler/internal/estimators/discrepancy/cloud"
)

// Decimal is digits·10^exponent.
type Decimal struct {
	digits   *big.Int
	exponent int
}

func (d Decimal) canonical() string { return fmt.Sprintf("%de%d", d.digits, d.exponent) }

// String gives every digit.
func (d Decimal) String() string { return d.rat().FloatString(max(0, -d.exponent)) }

// Float returns the nearest finite float64, and whether that prints as the same number.
func (d Decimal) Float() (x float64, faithful bool) {
	x, err := strconv.ParseFloat(d.canonical(), 64)
	if err != nil {
		return 0x1p1023 * float64(d.digits.Sign()), false
	}
	printed, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'e', -1, 64))
	return x, printed.Cmp(d.rat()) == 0
}

func power(exponent int) *big.Rat {
	return new(big.Rat).SetFrac(cloud.Pow10(max(0, exponent)), cloud.Pow10(max(0, -exponent)))
}

func (d Decimal) rat() *big.Rat {
	x := power(d.exponent)
	return x.Mul(x, new(big.Rat).SetInt(d.digits))
}

// magnitude is log₁₀|x|, within 1.
func magnitude(x *big.Rat) int { return (x.Num().BitLen() - x.Denom().BitLen()) * 30103 / 100000 }

// floor returns the whole part of x/10^exponent.
func floor(x *big.Rat, exponent int) *big.Int {
	scaled := new(big.Rat).Quo(x, power(exponent))
	return new(big.Int).Div(scaled.Num(), scaled.Denom())
}

// round keeps about so many digits.
func round(x *big.Rat, digits int) Decimal {
	exponent := magnitude(x) - digits + 1
	twice := floor(new(big.Rat).Add(x, x), exponent)
	return Decimal{twice.Rsh(twice.Add(twice, big.NewInt(1)), 1), exponent}
}

// between returns a short decimal that lies, or whose square lies, in the middle half of an interval.
func between(low, high *big.Rat, squared bool) Decimal {
	quarter := new(big.Rat).Sub(high, low)
	quarter.Quo(quarter, big.NewRat(4, 1))
	low, high = new(big.Rat).Add(low, quarter), new(big.Rat).Sub(high, quarter)
	exponent := magnitude(quarter) + 3
	if squared {
		exponent -= magnitude(high) / 2
	}
	for ; ; exponent-- {
		d := Decimal{floor(high, exponent), exponent}
		if squared {
			d.digits.Sqrt(floor(high, 2*exponent))
		}
		level := d.rat()
		if squared {
			level.Mul(level, level)
		}
		if level.Cmp(low) >= 0 {
			return d
		}
	}
}
