package expr

import (
	"math"
	"math/bits"

	"github.com/mehler-mc/mehler/internal/kernel"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

const (
	width = kernel.SumColumns
	// ChunkRows is how many entries of a vector are worked on at a time, so that the steps between stay in the cache.
	ChunkRows = 16
	// Whole powers up to this are taken by repeated squaring.
	maxSquaredPower = 64
)

var binaries = map[pb.Term_Op]kernel.Binary{
	pb.Term_OP_ADD: kernel.OpAdd, pb.Term_OP_SUBTRACT: kernel.OpSubtract, pb.Term_OP_MULTIPLY: kernel.OpMultiply,
	pb.Term_OP_DIVIDE: kernel.OpDivide, pb.Term_OP_MIN: kernel.OpMin, pb.Term_OP_MAX: kernel.OpMax,
	pb.Term_OP_LESS: kernel.OpLess, pb.Term_OP_AT_MOST: kernel.OpAtMost, pb.Term_OP_EQUAL: kernel.OpEqual,
}

var unaries = map[pb.Term_Op]kernel.Unary{
	pb.Term_OP_ABS: kernel.OpAbs, pb.Term_OP_SQRT: kernel.OpSqrt, pb.Term_OP_FLOOR: kernel.OpFloor,
	pb.Term_OP_EXP2: kernel.OpExp2, pb.Term_OP_LOG2: kernel.OpLog2, pb.Term_OP_SIN: kernel.OpSin,
}

// step evaluates some entries of a term, at most ChunkRows, and returns a row for each.
type step func(first, rows int) []float32

// Program evaluates a term on tiles, which have a row for each input and kernel.SumColumns points. It belongs to one thread.
type Program struct {
	tile    []float32
	tileRow int // the input that the tile starts at
	result  step
	scalars []func() // work out, once for a tile, the numbers that vectors are combined with
	scratch [][]float32
}

// Compile turns a term into calls of the vector kernels.
func Compile(t *pb.Term) *Program {
	p := &Program{}
	p.result = p.compile(t, 0)
	return p
}

// Run returns the row of a term of length 1. It is valid until the next call.
func (p *Program) Run(tile []float32) []float32 {
	p.tile, p.tileRow = tile, 0
	for _, fill := range p.scalars {
		fill()
	}
	return p.result(0, 1)
}

// Entries returns rows of a term whose entry i depends on input i alone. The tile holds just their inputs, from first on,
// which are at most ChunkRows.
func (p *Program) Entries(tile []float32, first int) []float32 {
	p.tile, p.tileRow = tile, first
	return p.result(first, len(tile)/width)
}

// slot returns a buffer. A step leaves its result in its own slot, and spoils the later ones.
func (p *Program) slot(i int) []float32 {
	for len(p.scratch) <= i {
		p.scratch = append(p.scratch, make([]float32, ChunkRows*width))
	}
	return p.scratch[i]
}

func (p *Program) compile(t *pb.Term, slot int) step {
	dst := p.slot(slot)
	switch {
	case t.Op == pb.Term_OP_INPUT:
		offset := int(t.First)
		return func(first, rows int) []float32 { return p.tile[(offset+first-p.tileRow)*width:][:rows*width] }
	case t.Op == pb.Term_OP_CONSTANT && t.Length == 1:
		return repeat(t.Values[0], 1)
	case t.Op == pb.Term_OP_CONSTANT:
		values := make([]float32, len(t.Values))
		for i, x := range t.Values {
			values[i] = float32(x)
		}
		return func(first, rows int) []float32 {
			kernel.Spread(dst, values[first:][:rows])
			return dst[:rows*width]
		}
	case isFold(t):
		return p.fold(t, slot)
	case t.Op == pb.Term_OP_POWER:
		return p.power(t, slot)
	}
	a := p.operand(t, 0, slot)
	if op, ok := unaries[t.Op]; ok {
		return func(first, rows int) []float32 {
			kernel.Apply(op, dst[:rows*width], a(first, rows))
			return dst[:rows*width]
		}
	}
	b := p.operand(t, 1, slot)
	if op, ok := binaries[t.Op]; ok {
		return func(first, rows int) []float32 {
			kernel.Combine(op, dst[:rows*width], a(first, rows), b(first, rows))
			return dst[:rows*width]
		}
	}
	c := p.operand(t, 2, slot)
	return func(first, rows int) []float32 {
		kernel.Choose(dst[:rows*width], a(first, rows), b(first, rows), c(first, rows))
		return dst[:rows*width]
	}
}

func repeat(x float64, rows uint64) step {
	values := make([]float32, min(rows, ChunkRows)*width)
	for i := range values {
		values[i] = float32(x)
	}
	return func(_, rows int) []float32 { return values[:rows*width] }
}

// operand compiles one of a term's operands to have the term's length.
func (p *Program) operand(t *pb.Term, i, slot int) step {
	operand := t.Operands[i]
	if operand.Length == t.Length {
		return p.compile(operand, slot+i)
	}
	if x, ok := number(operand); ok {
		return repeat(x, t.Length)
	}
	single, values := p.compile(operand, 0), make([]float32, min(t.Length, ChunkRows)*width)
	p.scalars = append(p.scalars, func() {
		for filled := copy(values, single(0, 1)); filled < len(values); {
			filled += copy(values[filled:], values[:filled])
		}
	})
	return func(_, rows int) []float32 { return values[:rows*width] }
}

// fold combines chunks in a balanced tree, so that the rounding of a long sum grows only with its logarithm.
func (p *Program) fold(t *pb.Term, slot int) step {
	op, length := binaries[t.Op], int(t.Operands[0].Length)
	entries, dst := p.compile(t.Operands[0], slot+1), p.slot(slot)[:width]
	if length <= ChunkRows {
		return func(int, int) []float32 {
			kernel.FoldRows(op, dst, entries(0, length))
			return dst
		}
	}
	stack := make([]float32, (1+bits.Len(uint(length/ChunkRows)))*width)
	return func(int, int) []float32 {
		top := 0
		for chunk := 0; chunk*ChunkRows < length; chunk++ {
			kernel.FoldRows(op, stack[top:], entries(chunk*ChunkRows, min(ChunkRows, length-chunk*ChunkRows)))
			for range bits.TrailingZeros(^uint(chunk)) {
				top -= width
				kernel.Combine(op, stack[top:][:width], stack[top:], stack[top+width:])
			}
			top += width
		}
		kernel.FoldRows(op, dst, stack[:top])
		return dst
	}
}

func (p *Program) power(t *pb.Term, slot int) step {
	base, exponent := t.Operands[0], t.Operands[1].Values[0]
	switch {
	case exponent == 0.5:
		return p.compile(Apply(pb.Term_OP_SQRT, base), slot)
	case exponent != math.Trunc(exponent):
		return p.compile(Apply(pb.Term_OP_EXP2, Apply(pb.Term_OP_MULTIPLY, Apply(pb.Term_OP_LOG2, base), t.Operands[1])), slot)
	case exponent == 0:
		return repeat(1, t.Length)
	case exponent < 0:
		return p.compile(Apply(pb.Term_OP_DIVIDE, Constant(1), Apply(pb.Term_OP_POWER, base, Constant(-exponent))), slot)
	case exponent == 1:
		return p.compile(base, slot)
	}
	entries, dst, whole := p.compile(base, slot+1), p.slot(slot), uint(exponent)
	return func(first, rows int) []float32 {
		x, dst := entries(first, rows), dst[:rows*width]
		for bit, from := bits.Len(whole)-2, x; bit >= 0; bit, from = bit-1, dst {
			kernel.Combine(kernel.OpMultiply, dst, from, from)
			if whole>>bit&1 == 1 {
				kernel.Combine(kernel.OpMultiply, dst, dst, x)
			}
		}
		return dst
	}
}

// Cost is a program's nominal time for one point, and a bound on its memory.
func Cost(t *pb.Term) (seconds float64, bytes uint64) {
	const simpleSeconds, functionSeconds, callSeconds = 0.06e-9, 0.4e-9, 0.08e-9
	walk(t, func(t *pb.Term) {
		bytes += 4 * (ChunkRows*width + uint64(len(t.Values)))
		if len(t.Operands) == 0 {
			return
		}
		each := simpleSeconds
		if t.Op >= pb.Term_OP_EXP2 && t.Op <= pb.Term_OP_SIN {
			each = functionSeconds
		} else if t.Op == pb.Term_OP_POWER {
			if each *= 2; t.Operands[1].Values[0] != math.Trunc(t.Operands[1].Values[0]) {
				each += 2 * functionSeconds
			}
		}
		seconds += callSeconds + each*float64(max(t.Length, t.Operands[0].Length))
	})
	return seconds, bytes
}
