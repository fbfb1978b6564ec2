package numbers

// Near-minimax approximations in float64, lowest degree first.
var (
	// PathExp is e^x on [−½ ln 2, ½ ln 2], within 2e-14 of itself.
	PathExp = [...]float64{
		1.0000000000000129, 0.9999999999998928, 0.4999999999945761, 0.16666666667827817, 0.04166666703264671,
		0.008333333002627626, 0.0013888802799995738, 0.00019841596539923607, 2.4884023849982655e-05, 2.7482161751228906e-06,
	}
	// PathLog at s², times s, is ln((1+s)/(1−s)) for |s| ≤ 3 − 2√2, within 3e-14 of itself.
	PathLog = [...]float64{
		1.9999999999999467, 0.6666666667965645, 0.39999994870412187, 0.28572168218181554, 0.2217416820732277, 0.1960922211041678,
	}
	// TailAbove over TailBelow is e^(t²/2) times the normal tail beyond t, on [0, LastTail], within 2e-13 of itself.
	TailAbove = [...]float64{
		0.49999999999993044, 0.6592881057534328, 0.4269933879560728, 0.17090899723213987, 0.04521420695074544,
		0.007900939909472667, 0.0008507822702092976, 4.444005982584907e-05,
	}
	TailBelow = [...]float64{
		1, 2.116460772290451, 2.0426781500982067, 1.1793704834913188, 0.44798798087875247, 0.11546777634228708,
		0.019916114800405046, 0.002132594883400574, 0.00011139471055509503,
	}
	// QuantileAbove over QuantileBelow, at √(−2 ln q), is the point whose tail is q, for q in [LeastTail, ½], within 7e-12.
	QuantileAbove = [...]float64{
		-3.5797635176369837, -27.22975856794272, -31.143791998583065, 7.676640662123033, 20.789406104071173,
		9.413086789638347, 1.7332641420180184, 0.12804785866707843, 0.0033316790803477785, 2.2247080932138038e-05,
	}
	QuantileBelow = [...]float64{
		1, 12.47642519107504, 30.688850622365198, 26.19378149683113, 9.92872510007814, 1.7504717652332815,
		0.12820042706043447, 0.003331749433945763, 2.2246999190859088e-05,
	}
)

const (
	// Paths is the number of points that the float64 kernels take at a time.
	Paths = 32
	// LastTail is where tails stop falling, clear of subnormal numbers.
	LastTail = 34.0
	// LeastTail is the least that a quantile is taken of.
	LeastTail = 1e-280
	// FarTail is the distance beyond which an interval is too hard for a difference of tails.
	FarTail = 30.0
	// Narrow is the width below which the same holds.
	Narrow = 1e-3
	// NoWidth is the width below which an interval is empty whatever the rounding.
	NoWidth = -1e-9
	// LogOfNothing stands for ln 0. Many of them still add to a finite number.
	LogOfNothing = -1e200
	// MaxLog bounds the argument of an exponential.
	MaxLog = 600.0
	// Rounder plus a small number has the nearest integer in the low bits.
	Rounder = 0x1.8p52
	// SqrtHalfBits64 is the float64 encoding of √½.
	SqrtHalfBits64 = 0x3fe6a09e667f3bcd
	// OneBits64 is the float64 encoding of 1.
	OneBits64 = 0x3ff << 52
)
