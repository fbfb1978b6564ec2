package rng

import "math"

// Log is the natural logarithm of a positive number, by the series of 2·atanh.
// Unlike math.Log, it rounds the same way everywhere, so a block may use it.
func Log(x float64) float64 {
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa, exponent = mantissa+mantissa, exponent-1
	}
	z := (mantissa - 1) / (mantissa + 1)
	square, sum := z*z, 0.0
	for n := 19.0; n > 0; n -= 2 {
		sum = float64(sum*square) + 2/n
	}
	return float64(sum*z) + float64(float64(exponent)*math.Ln2)
}
