package expr

import (
	"math"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Bound is a condition that compares a term with a number.
type Bound struct {
	Term  *pb.Term
	Limit float64
	// Above tells that the term must exceed the limit, and not stay below it.
	Above bool
	// Strict tells that the term may not equal the limit.
	Strict bool
}

// AsBound reads a comparison with a number, and moves to that side what it can.
func AsBound(t *pb.Term) (b Bound, ok bool) {
	if t.Op != pb.Term_OP_LESS && t.Op != pb.Term_OP_AT_MOST {
		return b, false
	}
	if b.Term, b.Limit, b.Above, ok = withNumber(t); !ok {
		return b, false
	}
	b.Strict = t.Op == pb.Term_OP_LESS
	for peeled := true; peeled; {
		peeled = b.peel()
	}
	return b, !math.IsNaN(b.Limit)
}

// withNumber splits a term with two operands, of which one is a number.
func withNumber(t *pb.Term) (other *pb.Term, x float64, numberFirst, ok bool) {
	if len(t.Operands) != 2 {
		return nil, 0, false, false
	}
	if x, ok = number(t.Operands[0]); ok {
		return t.Operands[1], x, true, true
	}
	x, ok = number(t.Operands[1])
	return t.Operands[0], x, false, ok
}

func (b *Bound) peel() bool {
	op := b.Term.Op
	inner, x, numberFirst, ok := withNumber(b.Term)
	if op == pb.Term_OP_SQRT {
		op, inner, x, ok = pb.Term_OP_POWER, b.Term.Operands[0], 0.5, true
	}
	switch {
	case !ok || math.IsInf(x, 0):
		return false
	case op == pb.Term_OP_ADD:
		b.Limit -= x
	case op == pb.Term_OP_SUBTRACT && numberFirst:
		b.Limit, b.Above = x-b.Limit, !b.Above
	case op == pb.Term_OP_SUBTRACT:
		b.Limit += x
	case op == pb.Term_OP_MULTIPLY && x != 0:
		b.Limit, b.Above = b.Limit/x, b.Above != (x < 0)
	case op == pb.Term_OP_DIVIDE && x != 0 && !numberFirst:
		b.Limit, b.Above = b.Limit*x, b.Above != (x < 0)
	case op == pb.Term_OP_POWER && x > 0 && b.Limit > 0 && nonNegative(inner):
		b.Limit = math.Pow(b.Limit, 1/x)
	default:
		return false
	}
	b.Term = inner
	return true
}

func nonNegative(t *pb.Term) bool {
	if isFold(t) {
		t = t.Operands[0]
	}
	_, _, ok := absolutePower(t)
	return ok
}

// absolutePower reads |base|^p.
func absolutePower(t *pb.Term) (base *pb.Term, p float64, ok bool) {
	p = 1
	if t.Op == pb.Term_OP_POWER {
		t, p = t.Operands[0], t.Operands[1].Values[0]
	}
	if t.Op == pb.Term_OP_ABS {
		return t.Operands[0], p, p > 0
	}
	return t, p, p > 0 && math.Mod(p, 2) == 0
}

// asNorm reads a limit on a term as one on the ℓp norm of all of a point's coordinates.
func asNorm(t *pb.Term, limit float64, dim int) (n NormBound, ok bool) {
	if !isFold(t) || limit < 0 || t.Op != pb.Term_OP_MAX && t.Op != pb.Term_OP_ADD {
		return n, false
	}
	base, p, ok := absolutePower(t.Operands[0])
	if n = (NormBound{p, math.Pow(limit, 1/p)}); t.Op == pb.Term_OP_MAX {
		n.P = math.Inf(1)
	}
	return n, ok && base.Op == pb.Term_OP_INPUT && int(base.Length) == dim
}

// Summands returns the vector that the bound is on the sum of, if its entry i depends on input i alone; or else nil.
func (b Bound) Summands(inputs int) *pb.Term {
	if b.Term.Op != pb.Term_OP_ADD || !isFold(b.Term) {
		return nil
	}
	separable := true
	walk(b.Term.Operands[0], func(t *pb.Term) {
		separable = separable && !isFold(t) && (t.Op != pb.Term_OP_INPUT || int(t.Length) == inputs)
	})
	if !separable {
		return nil
	}
	return b.Term.Operands[0]
}
