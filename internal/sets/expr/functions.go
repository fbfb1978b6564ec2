package expr

import (
	"math"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// function takes from least to most arguments.
type function struct {
	least, most int
	build       func(r *reader, arguments []value) value
}

func ofOne(build func(r *reader, v value) value) function {
	return function{1, 1, func(r *reader, arguments []value) value { return build(r, arguments[0]) }}
}

func plain(op pb.Term_Op) function {
	return ofOne(func(r *reader, v value) value { return r.apply(op, v) })
}

// extreme folds one vector, or compares several entry by entry.
func extreme(op pb.Term_Op) function {
	return function{1, math.MaxInt, func(r *reader, arguments []value) value {
		if len(arguments) == 1 {
			return r.apply(op, arguments[0])
		}
		v := arguments[0]
		for _, next := range arguments[1:] {
			v = r.apply(op, v, next)
		}
		return v
	}}
}

var functions = map[string]function{
	"abs":   plain(pb.Term_OP_ABS),
	"sqrt":  plain(pb.Term_OP_SQRT),
	"floor": plain(pb.Term_OP_FLOOR),
	"sum":   plain(pb.Term_OP_ADD),
	"prod":  plain(pb.Term_OP_MULTIPLY),
	"min":   extreme(pb.Term_OP_MIN),
	"max":   extreme(pb.Term_OP_MAX),
	"all":   ofOne(func(r *reader, v value) value { return r.logic(pb.Term_OP_MIN, v) }),
	"any":   ofOne(func(r *reader, v value) value { return r.logic(pb.Term_OP_MAX, v) }),
	"exp":   ofOne((*reader).exp),
	"log":   ofOne(func(r *reader, v value) value { return r.times(r.apply(pb.Term_OP_LOG2, v), math.Ln2) }),
	"sin":   ofOne(func(r *reader, v value) value { return r.apply(pb.Term_OP_SIN, r.times(v, 0.5/math.Pi)) }),
	"cos": ofOne(func(r *reader, v value) value {
		return r.apply(pb.Term_OP_SIN, r.apply(pb.Term_OP_ADD, r.times(v, 0.5/math.Pi), constant(0.25)))
	}),
	"tanh": ofOne(func(r *reader, v value) value {
		gap := r.apply(pb.Term_OP_DIVIDE, constant(2), r.apply(pb.Term_OP_ADD, r.exp(r.times(v, 2)), constant(1)))
		return r.apply(pb.Term_OP_SUBTRACT, constant(1), gap)
	}),
	"sign": ofOne(func(r *reader, v value) value {
		return r.apply(pb.Term_OP_SUBTRACT, r.apply(pb.Term_OP_LESS, constant(0), v), r.apply(pb.Term_OP_LESS, v, constant(0)))
	}),
	"mean": ofOne(func(r *reader, v value) value { return r.times(r.apply(pb.Term_OP_ADD, v), 1/float64(v.Length)) }),
	"dot": {2, 2, func(r *reader, arguments []value) value {
		if a, b := arguments[0].Length, arguments[1].Length; a != b {
			return r.fail("dot has a vector of %d entries and one of %d", a, b)
		}
		return r.apply(pb.Term_OP_ADD, r.apply(pb.Term_OP_MULTIPLY, arguments...))
	}},
	"norm": {1, 2, (*reader).norm},
}

func (r *reader) times(v value, factor float64) value {
	return r.apply(pb.Term_OP_MULTIPLY, v, constant(factor))
}

func (r *reader) exp(v value) value { return r.apply(pb.Term_OP_EXP2, r.times(v, math.Log2E)) }

func (r *reader) norm(arguments []value) value {
	p, ok := 2.0, true
	if len(arguments) == 2 {
		p, ok = number(arguments[1].Term)
	}
	if !ok || !(p > 0 && p <= math.MaxFloat64) {
		return r.fail("the second argument of norm must be a positive number")
	}
	sum := r.apply(pb.Term_OP_ADD, r.power(r.apply(pb.Term_OP_ABS, arguments[0]), constant(p)))
	return r.power(sum, constant(1/p))
}

// power is defined for a negative base only where the exponent is a fixed whole number.
func (r *reader) power(base, exponent value) value {
	p, single := number(exponent.Term)
	switch {
	case single && p == 1:
		return base
	case single && (p == 0.5 || p != math.Trunc(p) || math.Abs(p) <= maxSquaredPower), base.Values != nil && exponent.Values != nil:
		return r.apply(pb.Term_OP_POWER, base, exponent)
	case exponent.Values == nil:
		return r.apply(pb.Term_OP_EXP2, r.apply(pb.Term_OP_MULTIPLY, r.apply(pb.Term_OP_LOG2, base), exponent))
	}
	size := r.apply(pb.Term_OP_EXP2, r.apply(pb.Term_OP_MULTIPLY, r.apply(pb.Term_OP_LOG2, r.apply(pb.Term_OP_ABS, base)), exponent))
	sign := r.apply(pb.Term_OP_CHOOSE, r.apply(pb.Term_OP_LESS, base, constant(0)), r.power(constant(-1), exponent), constant(1))
	return r.apply(pb.Term_OP_MULTIPLY, size, sign)
}
