package kernel

import (
	"math"
	"testing"
	"unsafe"
)

func TestPathTwins(t *testing.T) { compareTwins(t, activePaths, portablePaths, pathTrials) }

func (tr *trial) pathValues(n int) []float64 {
	awkward := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 1e-4, 1e-310, 30, -31, 34, 600, -600, -1e200}
	values := guarded[float64](tr, n)
	for i := range values {
		if values[i] = tr.NormFloat64() * math.Exp(2*tr.NormFloat64()); tr.IntN(5) == 0 {
			values[i] = awkward[tr.IntN(len(awkward))]
		}
	}
	return values
}

func (tr *trial) pathRows(n int) []PathRow {
	return unsafe.Slice((*PathRow)(unsafe.Pointer(&tr.pathValues((n + 1) * Paths)[0])), n+1)[1:]
}

func (tr *trial) pathRow() *PathRow { return (*PathRow)(tr.pathValues(Paths)) }

func (tr *trial) keepPaths(rows ...*PathRow) {
	for _, row := range rows {
		for _, x := range row {
			tr.keep(uint32(math.Float64bits(x)>>32), uint32(math.Float64bits(x)))
		}
	}
}

// onPathRows tries a kernel that takes two rows, and keeps both.
func onPathRows(call func(k pathKernels, tr *trial, a, b *PathRow)) func(pathKernels, *trial) {
	return func(k pathKernels, tr *trial) {
		a, b := tr.pathRow(), tr.pathRow()
		call(k, tr, a, b)
		tr.keepPaths(a, b)
	}
}

var pathTrials = map[string]func(pathKernels, *trial){
	"fold": onPathRows(func(k pathKernels, tr *trial, a, b *PathRow) {
		k.fold(a, (*[Paths]uint64)(unsafe.Pointer(b)), tr.Uint64(), 0x3ff<<52|tr.Uint64N(2)<<51|1)
	}),
	"combine": onPathRows(func(k pathKernels, tr *trial, a, _ *PathRow) {
		n := tr.IntN(6)
		k.combine(a, tr.pathValues(n + 1)[1:], tr.pathRows(n))
	}),
	"quadratic": onPathRows(func(k pathKernels, tr *trial, a, b *PathRow) { k.quadratic(a, b, tr.NormFloat64(), tr.NormFloat64()) }),
	"clip": onPathRows(func(k pathKernels, tr *trial, a, b *PathRow) {
		k.clip(a, b, tr.pathRow(), tr.pathValues(1)[0], math.Inf(1))
		k.clip(a, b, tr.pathRow(), math.Inf(-1), tr.pathValues(1)[0])
	}),
	"breaches": onPathRows(func(k pathKernels, tr *trial, a, b *PathRow) {
		n := 1 + tr.IntN(6)
		k.breaches(a, b, tr.pathRows(n), tr.pathValues(n), tr.pathValues(n), tr.pathValues(n))
	}),
	"widen": onPathRows(func(k pathKernels, tr *trial, a, _ *PathRow) { k.widen(a, (*[Paths]float32)(tr.floats(Paths))) }),
	"tails": onPathRows(func(k pathKernels, _ *trial, a, b *PathRow) { k.tails(a, b) }),
	"split": onPathRows(func(k pathKernels, tr *trial, u, _ *PathRow) {
		c := &guarded[Cut](tr, 1)[0]
		c.from, c.to = *tr.pathRow(), *tr.pathRow()
		c.from[0], c.to[1] = math.Inf(-1), math.Inf(1)
		for i := range u {
			u[i] = tr.Float64()
		}
		pathTailsGo(&c.fromTail, &c.from)
		pathTailsGo(&c.toTail, &c.to)
		tr.keep(k.split(c, u))
		tr.keepPaths(&c.mass, &c.drawnTail)
	}),
	"addLogs":   onPathRows(func(k pathKernels, _ *trial, a, b *PathRow) { k.addLogs(b, a, b) }),
	"quantiles": onPathRows(func(k pathKernels, _ *trial, a, b *PathRow) { k.quantiles(a, b) }),
	"exps":      onPathRows(func(k pathKernels, tr *trial, a, _ *PathRow) { k.exps(a, tr.NormFloat64()) }),
}
