package attack

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// tracyWidom is the value that the real Tracy–Widom law exceeds with a given probability,
// from the shifted gamma law with the same first three moments.
func tracyWidom(above float64) float64 {
	const mean, variance, skewness = -1.2065336, 1.6077810, 0.2934645
	const shape = 4 / skewness / skewness
	return mean + math.Sqrt(variance/shape)*(distuv.Gamma{Alpha: shape, Beta: 1}.Quantile(1-above)-shape)
}
