package estimate

import "math"

// Values describes independent units that each yield a real number.
type Values struct {
	Units          uint64
	Mean, Variance float64
	// Step is how far from the others a kind of unit that has not come up yet may plausibly lie. It comes from the plan,
	// and is all that speaks for the error while units are few or all agree. Its part falls as 1/Units, so be generous.
	Step float64
	Bias float64
}

// Mean estimates the expectation of the values, with Student's interval.
func Mean(v Values) Estimate {
	n := float64(max(1, v.Units))
	// A kind of unit with probability above 4/n is missed less than 2% of the time.
	hidden := 2 * v.Step / n
	sampling := math.Sqrt(v.Variance/n + float64(hidden*hidden))
	return Estimate{Value: v.Mean, Sampling: sampling, Bias: v.Bias, Interval: func(level *Level) (float64, float64) {
		half := level.Student(max(2, v.Units)-1)*sampling + v.Bias
		return v.Mean - half, v.Mean + half
	}}
}

// Between cuts the interval to the range that the truth is known to lie in. It still holds the value, which may lie outside.
func (e Estimate) Between(least, most float64) Estimate {
	inner, value := e.Interval, e.Value
	e.Interval = func(level *Level) (float64, float64) {
		low, high := inner(level)
		return min(value, max(low, least)), max(value, min(high, most))
	}
	return e
}
