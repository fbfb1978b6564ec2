package kernel

import (
	"math"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

// Binary is an operation on two numbers. A comparison gives 1 or 0, and the others pass NaN on.
type Binary int

// The binary operations, in the generator's order. The first four can fold rows.
const (
	OpAdd Binary = iota
	OpMultiply
	OpMin
	OpMax
	OpSubtract
	OpDivide
	OpLess
	OpAtMost
	OpEqual
)

// Unary is a function of one number.
type Unary int

// The functions, in the generator's order.
const (
	OpAbs Unary = iota
	OpSqrt
	OpFloor
	OpExp2
	OpLog2 // takes subnormal numbers for 0
	OpSin  // of an angle in turns
)

func requireRows(values []float32) { require(len(values)%SumColumns == 0, "tiles come in whole rows") }

// Combine sets dst to a op b. The length of dst is a multiple of SumColumns, and dst may be a or b.
func Combine(op Binary, dst, a, b []float32) {
	requireRows(dst)
	activeTiles.combine(int(op), dst, a[:len(dst)], b[:len(dst)])
}

func combineGo(op int, dst, a, b []float32) {
	for i := range dst {
		dst[i] = Binary(op).of(a[i], b[i])
	}
}

func (op Binary) of(a, b float32) float32 {
	holds := false
	switch op {
	case OpAdd:
		return a + b
	case OpMultiply:
		return float32(a * b)
	case OpSubtract:
		return a - b
	case OpDivide:
		return a / b
	case OpMin, OpMax:
		if a != a || op == OpMin && a < b || op == OpMax && a > b {
			return a
		}
		return b
	case OpLess:
		holds = a < b
	case OpAtMost:
		holds = a <= b
	case OpEqual:
		holds = a == b
	}
	if holds {
		return 1
	}
	return 0
}

// Apply sets dst to a function of a. The length of dst is a multiple of SumColumns, and dst may be a.
func Apply(op Unary, dst, a []float32) {
	requireRows(dst)
	activeTiles.apply(int(op), dst, a[:len(dst)])
}

func applyGo(op int, dst, a []float32) {
	for i := range dst {
		dst[i] = Unary(op).of(a[i])
	}
}

func (op Unary) of(x float32) float32 {
	switch {
	case x != x:
		return x
	case op == OpAbs:
		return abs(x)
	case op == OpSqrt:
		return sqrt(x)
	case op == OpFloor:
		return float32(math.Floor(float64(x)))
	case op == OpExp2:
		// Two factors reach 0 and infinity, which adding to the exponent would wrap past.
		x = min(max(x, -160), 160)
		whole := roundToInt(x)
		power := func(n int32) float32 { return math.Float32frombits(uint32(n+127) << 23) }
		return float32(horner(numbers.Exp2[:], x-float32(whole))*power(whole>>1)) * power(whole-whole>>1)
	case op == OpSin:
		quarters := float32(4 * (x - float32(math.RoundToEven(float64(x)))))
		quarters = min(quarters, 2-quarters)
		quarters = max(quarters, -2-quarters)
		return quarters * horner(numbers.Sin[:], float32(quarters*quarters))
	case x < 0:
		return float32(math.NaN())
	case x < 0x1p-126:
		return float32(math.Inf(-1))
	case x > math.MaxFloat32:
		return x
	}
	return log2Over(x, 0)
}

// FoldRows sets dst, which is one row, to the first of some rows combined with each later one in turn.
func FoldRows(op Binary, dst, rows []float32) {
	requireRows(rows)
	require(op <= OpMax && len(rows) > 0, "this cannot be folded")
	activeTiles.foldRows(int(op), dst[:SumColumns], rows)
}

func foldRowsGo(op int, dst, rows []float32) {
	for column := range dst {
		result := rows[column]
		for i := column + SumColumns; i < len(rows); i += SumColumns {
			result = Binary(op).of(result, rows[i])
		}
		dst[column] = result
	}
}

// Choose sets dst to a where the condition is positive, and to b elsewhere.
func Choose(dst, condition, a, b []float32) {
	requireRows(dst)
	activeTiles.choose(dst, condition[:len(dst)], a[:len(dst)], b[:len(dst)])
}

func chooseGo(dst, condition, a, b []float32) {
	for i := range dst {
		if condition[i] > 0 {
			dst[i] = a[i]
		} else {
			dst[i] = b[i]
		}
	}
}

// Spread fills one row of dst with each value.
func Spread(dst, values []float32) { activeTiles.spread(dst[:len(values)*SumColumns], values) }

func spreadGo(dst, values []float32) {
	for i := range dst {
		dst[i] = values[i/SumColumns]
	}
}
