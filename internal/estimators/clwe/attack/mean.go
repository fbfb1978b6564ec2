package attack

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/estimators/clwe/instance"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
)

// mean adds up sin(ωy′)·x, where ω = 2π/T. Its expectation is ω·exp(−ω²(1+σ²)/2)·s.
// For uniform y′, its squared length over Σ sin² is exactly chi-square.
type mean struct {
	sum, sin, cos []float32
	weight        float64
}

func designMean(s Setting) Design {
	return Design{
		Summary: "tests the length of the sum of sin(2πy′/T)·x",
		Seconds: s.seconds(float64(2*s.Dim + 15)),
		Bytes:   4 * float64(s.Dim+2*s.Width()),
		Calibrate: func(significance float64) Threshold {
			return Threshold{distuv.ChiSquared{K: float64(s.Dim)}.Quantile(1 - significance), &significance}
		},
		New: func() Attack {
			return &mean{sum: make([]float32, s.Dim), sin: make([]float32, s.Width()), cos: make([]float32, s.Width())}
		},
	}
}

func (a *mean) Begin(*rng.Stream) {
	clear(a.sum)
	a.weight = 0
}

func (a *mean) Observe(b *Batch) {
	kernel.SinCos(a.sin, a.cos, b.Phase)
	kernel.AddDots(a.sum, b.X, a.sin)
	a.weight += dot(a.sin, a.sin)
}

func (a *mean) Conclude() (Outcome, error) {
	return Outcome{Statistic: instance.Dot(a.sum, a.sum) / max(a.weight, 1e-30), Direction: a.sum}, nil
}

// dot takes the inner product of two whole rows.
func dot(u, v []float32) float64 {
	sum := [1]float32{}
	kernel.AddDots(sum[:], u, v)
	return float64(sum[0])
}
