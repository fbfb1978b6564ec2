package attack

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
)

const maxMatrixDim = 4096

// spectral finds the least eigenvalue of Σ c·(xxᵀ − I), and takes its negative as the statistic.
// With c = cos(ωy′), a term's expectation is −ω²·exp(−ω²(1+σ²)/2)·ssᵀ. Pancakes have c = 1, and about twice that.
type spectral struct {
	dim, stride             int
	matrix                  []float32
	weights, ones, unwanted []float32
	scratch                 []float32
	solver                  *lanczos
}

func designEigenvector(s Setting) (Design, error) {
	return designSpectral(s, "tests the least eigenvalue of the sum of cos(2πy′/T)·(xxᵀ − I)", func(significance float64) float64 {
		// The spectrum's edge is the least value of d/t + m·E[c²t/(1 − ct)], and its curvature there sets the scale.
		d, m := float64(s.Dim)-0.5, float64(s.Examples)
		edge := func(t float64) float64 {
			root := math.Sqrt(1 - t*t)
			return d/t + m*t/root/(1+root)
		}
		t := bisect(0, 1, func(t float64) bool { return edge(t+1e-4*t*(1-t)) > edge(t-1e-4*t*(1-t)) })
		step := 1e-3 * t * (1 - t)
		curvature := (edge(t+step) - 2*edge(t) + edge(t-step)) / step / step
		return edge(t) + math.Cbrt(curvature/2)*tracyWidom(significance)
	})
}

func designCovariance(s Setting) (Design, error) {
	if s.Examples <= s.Dim {
		return Design{}, refusal.New("covariance needs more examples than dimensions, and has %d in %d", s.Examples, s.Dim)
	}
	return designSpectral(s, "tests the least eigenvalue of the sum of xxᵀ", func(significance float64) float64 {
		// The lower edge of the Marchenko–Pastur law. It fluctuates on a log scale, which keeps it above 0.
		rootD, rootM := math.Sqrt(float64(s.Dim)-0.5), math.Sqrt(float64(s.Examples)-0.5)
		scale := math.Cbrt(1/rootD-1/rootM) / (rootM - rootD)
		return float64(s.Examples) - (rootM-rootD)*(rootM-rootD)*math.Exp(-scale*tracyWidom(significance))
	})
}

// tracyWidom is the value that the real Tracy–Widom law exceeds with a given probability,
// from the shifted gamma law with the same first three moments.
func tracyWidom(above float64) float64 {
	const mean, variance, skewness = -1.2065336, 1.6077810, 0.2934645
	const shape = 4 / skewness / skewness
	return mean + math.Sqrt(variance/shape)*(distuv.Gamma{Alpha: shape, Beta: 1}.Quantile(1-above)-shape)
}

// bisect returns where a condition turns true, within 1e-12 of the range.
func bisect(low, high float64, past func(float64) bool) float64 {
	for range 40 {
		if middle := float64((low + high) / 2); past(middle) {
			high = middle
		} else {
			low = middle
		}
	}
	return high
}

func designSpectral(s Setting, summary string, threshold func(significance float64) float64) (Design, error) {
	if s.Dim > maxMatrixDim {
		return Design{}, refusal.New("it builds a matrix, so dim may be at most %d, not %d", maxMatrixDim, s.Dim)
	}
	rows, width, steps := kernel.RoundUp(s.Dim, kernel.GramRows), s.Width(), lanczosSteps(s.Dim)
	stride := kernel.RoundUp(rows, kernel.SumColumns)
	return Design{
		Summary:   summary,
		Seconds:   s.seconds(float64(rows*(rows+12)/2+15)) + 0.1e-9*float64(steps*((rows+2*steps)*(stride+64)+4000)),
		Bytes:     4 * float64((rows+steps+2)*stride+16*width),
		SignBlind: true,
		Calibrate: func(significance float64) Threshold { return Threshold{Value: threshold(significance)} },
		New: func() Attack {
			return &spectral{
				dim: s.Dim, stride: stride, matrix: make([]float32, rows*stride),
				weights: make([]float32, width), unwanted: make([]float32, width), ones: slices.Repeat([]float32{1}, width),
				scratch: make([]float32, kernel.GramRows*width), solver: newLanczos(s.Dim, stride),
			}
		},
	}, nil
}

func (a *spectral) Begin(stream *rng.Stream) {
	clear(a.matrix)
	a.solver.drawStart(stream)
}

func (a *spectral) Observe(b *Batch) {
	if b.Phase == nil {
		copy(a.weights, a.ones)
	} else {
		kernel.SinCos(a.unwanted, a.weights, b.Phase)
	}
	clear(a.weights[b.Count:])
	kernel.AddGram(a.matrix, a.stride, b.X, a.weights, a.scratch)
	total := float32(dot(a.weights, a.ones))
	for i := range a.dim {
		a.matrix[i*a.stride+i] -= total
	}
}

func (a *spectral) Conclude() (Outcome, error) {
	// Mirroring in strips keeps the column that is written in the cache.
	const strip = 16
	for first := 0; first < a.dim; first += strip {
		for j := range min(first+strip, a.dim) {
			for i := max(first, j+1); i < min(first+strip, a.dim); i++ {
				a.matrix[j*a.stride+i] = a.matrix[i*a.stride+j]
			}
		}
	}
	value, vector := a.solver.least(a.matrix)
	return Outcome{Statistic: -value, Direction: vector}, nil
}
