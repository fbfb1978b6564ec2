// Package expr reads conditions on a point x, such as sum(abs(x)^3) < 40, and evaluates them on tiles of points.
package expr

import (
	"math"
	"slices"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Constant is a term with the given entries.
func Constant(values ...float64) *pb.Term {
	return &pb.Term{Op: pb.Term_OP_CONSTANT, Length: uint64(len(values)), Values: values}
}

// Input is a run of a point's coordinates, which count from 0 here.
func Input(first, length int) *pb.Term {
	return &pb.Term{Op: pb.Term_OP_INPUT, First: uint64(first), Length: uint64(length)}
}

// Affine is scale·t + shift, where each list has one entry or as many as t.
func Affine(t *pb.Term, scale, shift []float64) *pb.Term {
	if !slices.Equal(scale, []float64{1}) {
		t = Apply(pb.Term_OP_MULTIPLY, t, Constant(scale...))
	}
	if !slices.Equal(shift, []float64{0}) {
		t = Apply(pb.Term_OP_ADD, t, Constant(shift...))
	}
	return t
}

// Apply makes a term from operands whose lengths agree. It works out at once what does not depend on the point.
func Apply(op pb.Term_Op, operands ...*pb.Term) *pb.Term {
	t := &pb.Term{Op: op, Operands: operands, Length: 1}
	if !isFold(t) {
		for _, operand := range operands {
			t.Length = max(t.Length, operand.Length)
		}
	} else if operands[0].Length == 1 {
		return operands[0]
	}
	if slices.ContainsFunc(operands, func(t *pb.Term) bool { return t.Op != pb.Term_OP_CONSTANT }) {
		return t
	}
	return Constant(Value(t, nil)...)
}

func isFold(t *pb.Term) bool { return len(t.Operands) == 1 && t.Op <= pb.Term_OP_MAX }

// number returns the value of a constant with one entry.
func number(t *pb.Term) (float64, bool) {
	if len(t.Values) != 1 {
		return 0, false
	}
	return t.Values[0], true
}

// Inputs lists, in increasing order, the coordinates that a term reads.
func Inputs(t *pb.Term) []int {
	var runs []*pb.Term
	walk(t, func(t *pb.Term) {
		if t.Op == pb.Term_OP_INPUT {
			runs = append(runs, t)
		}
	})
	slices.SortFunc(runs, func(a, b *pb.Term) int { return int(a.First) - int(b.First) })
	var inputs []int
	next := 0
	for _, run := range runs {
		for next = max(next, int(run.First)); next < int(run.First+run.Length); next++ {
			inputs = append(inputs, next)
		}
	}
	return inputs
}

func walk(t *pb.Term, visit func(*pb.Term)) {
	visit(t)
	for _, operand := range t.Operands {
		walk(operand, visit)
	}
}

// Substitute returns a term with each of its inputs replaced.
func Substitute(t *pb.Term, replace func(first, length int) *pb.Term) *pb.Term {
	switch t.Op {
	case pb.Term_OP_CONSTANT:
		return t
	case pb.Term_OP_INPUT:
		return replace(int(t.First), int(t.Length))
	}
	operands := make([]*pb.Term, len(t.Operands))
	for i, operand := range t.Operands {
		operands[i] = Substitute(operand, replace)
	}
	return Apply(t.Op, operands...)
}

// Value evaluates a term at one point in float64. It serves planning and single points, never a block.
func Value(t *pb.Term, point []float64) []float64 {
	switch t.Op {
	case pb.Term_OP_CONSTANT:
		return t.Values
	case pb.Term_OP_INPUT:
		return point[t.First:][:t.Length]
	}
	var operands [3][]float64
	for i, operand := range t.Operands {
		operands[i] = Value(operand, point)
	}
	if isFold(t) {
		result := operands[0][0]
		for _, x := range operands[0][1:] {
			result = operate(t.Op, result, x, 0)
		}
		return []float64{result}
	}
	values := make([]float64, t.Length)
	for i := range values {
		var x [3]float64
		for j := range t.Operands {
			x[j] = operands[j][min(i, len(operands[j])-1)]
		}
		values[i] = operate(t.Op, x[0], x[1], x[2])
	}
	return values
}

func operate(op pb.Term_Op, a, b, c float64) float64 {
	choose := func(condition bool, a, b float64) float64 {
		if condition {
			return a
		}
		return b
	}
	switch op {
	case pb.Term_OP_ADD:
		return a + b
	case pb.Term_OP_SUBTRACT:
		return a - b
	case pb.Term_OP_MULTIPLY:
		return a * b
	case pb.Term_OP_DIVIDE:
		return a / b
	case pb.Term_OP_MIN:
		return min(a, b)
	case pb.Term_OP_MAX:
		return max(a, b)
	case pb.Term_OP_LESS:
		return choose(a < b, 1, 0)
	case pb.Term_OP_AT_MOST:
		return choose(a <= b, 1, 0)
	case pb.Term_OP_EQUAL:
		return choose(a == b, 1, 0)
	case pb.Term_OP_ABS:
		return math.Abs(a)
	case pb.Term_OP_SQRT:
		return math.Sqrt(a)
	case pb.Term_OP_FLOOR:
		return math.Floor(a)
	case pb.Term_OP_EXP2:
		return math.Exp2(a)
	case pb.Term_OP_LOG2:
		return math.Log2(a)
	case pb.Term_OP_SIN:
		return math.Sin(2 * math.Pi * a)
	case pb.Term_OP_POWER:
		return math.Pow(a, b)
	case pb.Term_OP_CHOOSE:
		return choose(a > 0, b, c)
	}
	panic("expr: unknown operation")
}
