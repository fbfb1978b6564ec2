package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

const (
	vectorBytes = 4 * numbers.Lanes
	signBit     = 1 << 31
	greaterThan = U8(0x1e) // VCMPPS: ordered, quiet
)

func function(name, signature string) {
	TEXT(name+"AVX2", NOSPLIT, signature)
	Pragma("noescape")
}

// finish clears the upper halves, which avo does not do, so that Go's SSE code is not slowed.
func finish() {
	VZEROUPPER()
	RET()
}

var tables = map[string]Mem{}

// table returns read-only data, written the first time that its name is used.
func table(name string, words ...uint32) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i := 0; i < len(words); i += 2 {
			DATA(4*i, U64(uint64(words[i])|uint64(words[i+1])<<32))
		}
	}
	return tables[name]
}

func integer(w uint32) Mem { return table(fmt.Sprintf("all%08x", w), w, w, w, w, w, w, w, w) }

func float(x float32) Mem { return integer(math.Float32bits(x)) }

func load(from Op) reg.VecVirtual {
	y := YMM()
	VMOVUPS(from, y)
	return y
}

func zero() reg.VecVirtual {
	y := YMM()
	VPXOR(y, y, y)
	return y
}

// broadcast fills a vector with a 32-bit argument.
func broadcast(param string) reg.VecVirtual {
	argument, err := Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	y := YMM()
	VBROADCASTSS(argument.Addr, y)
	return y
}

func scalar(c gotypes.Component) reg.GPVirtual {
	r := GP64()
	Load(c, r)
	return r
}

func base(param string) reg.GPVirtual { return scalar(Param(param).Base()) }

func length(param string) reg.GPVirtual { return scalar(Param(param).Len()) }

func counter() reg.GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

// at addresses a 32-bit element.
func at(slice, index reg.Register) Mem { return Mem{Base: slice, Index: index, Scale: 4} }

// loop runs body while index < end, and adds step after each pass. The label name_end follows it.
func loop(name string, index, end reg.Register, step int, body func()) {
	JMP(LabelRef(name + "_test"))
	Label(name)
	body()
	ADDQ(U32(step), index)
	Label(name + "_test")
	CMPQ(index, end)
	JLT(LabelRef(name))
	Label(name + "_end")
}

// vectors are independent values that take the same steps. Interleaving them hides each step's latency.
type vectors []Op

func loadRun(from Mem, n int) vectors {
	v := make(vectors, n)
	for i := range v {
		v[i] = load(from.Offset(i * vectorBytes))
	}
	return v
}

func run(from Mem, n int) vectors {
	v := make(vectors, n)
	for i := range v {
		v[i] = from.Offset(i * vectorBytes)
	}
	return v
}

func (v vectors) store(to Mem) {
	for i, y := range v {
		VMOVUPS(y, to.Offset(i*vectorBytes))
	}
}

// like repeats one operand for each of v.
func (v vectors) like(operand Op) vectors {
	same := make(vectors, len(v))
	for i := range same {
		same[i] = operand
	}
	return same
}

func (v vectors) unary(op func(...Op)) vectors {
	out := make(vectors, len(v))
	for i := range v {
		out[i] = YMM()
		op(v[i], out[i])
	}
	return out
}

// with returns v op w in new registers. Only w may be in memory.
func (v vectors) with(op func(...Op), w vectors) vectors {
	out := make(vectors, len(v))
	for i := range v {
		out[i] = YMM()
		op(w[i], v[i], out[i])
	}
	return out
}

func (v vectors) by(op func(...Op), operand Op) vectors { return v.with(op, v.like(operand)) }

// fuse applies a fused multiply-add to v in place.
func (v vectors) fuse(op func(...Op), x, y vectors) vectors {
	for i := range v {
		op(y[i], x[i], v[i])
	}
	return v
}

// mulAdd sets v to v·x + y.
func (v vectors) mulAdd(x, y vectors) vectors { return v.fuse(VFMADD213PS, x, y) }

// blend returns w in the lanes where the mask's sign bit is set, and v elsewhere.
func (v vectors) blend(op func(mask, w, v, out Op), mask, w vectors) vectors {
	out := make(vectors, len(v))
	for i := range v {
		out[i] = YMM()
		op(mask[i], w[i], v[i], out[i])
	}
	return out
}

// unless blends float32 lanes.
func (v vectors) unless(mask, w vectors) vectors { return v.blend(VBLENDVPS, mask, w) }

// These adapt the instructions that avo declares with a fixed number of operands.
func three(op func(a, b, c Op)) func(...Op) { return func(o ...Op) { op(o[0], o[1], o[2]) } }

func greater(o ...Op) { VCMPPS(greaterThan, o[0], o[1], o[2]) }

var (
	and    = three(VPAND)
	andNot = three(VPANDN)
	or     = three(VPOR)
	xor    = three(VPXOR)
)
