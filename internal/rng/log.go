package rng

// Log is the natural logarithm of a positive number. It rounds the same way everywhere, so a block may use it.
func Log(x float64) float64 { return log(x) }
