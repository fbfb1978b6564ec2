package kernel

import (
	"math"
	"testing"

	"github.com/mehler-mc/mehler/internal/kernel/numbers"
)

// generator has chosen words at the start of its output.
func (tr *trial) generator() *Generator {
	g := &guarded[Generator](tr, 1)[0]
	edges := []uint64{0, numbers.RareWord - 1, numbers.RareWord, signBit, signBit - 1, math.MaxUint32}
	for lane := range g[0] {
		g[1][lane], g[2][lane], g[3][lane] = tr.Uint64(), tr.Uint64(), tr.Uint64()
		first := tr.Uint64()
		if tr.IntN(4) == 0 {
			first = first<<32 | edges[tr.IntN(len(edges))]
		}
		g[0][lane] = first - g[1][lane] - g[3][lane]
	}
	return g
}

func (tr *trial) keepDrawn(g *Generator, drawn []float32) {
	var following [4 * Lanes]float32
	wordsGo(g, following[:])
	tr.keepFloats(drawn)
	tr.keepFloats(following[:])
}

func TestNormalTwins(t *testing.T) {
	compareTwins(t, activeNormals, portableNormals, map[string]func(normalKernels, *trial){
		"words": func(k normalKernels, tr *trial) {
			g, dst := tr.generator(), tr.floats(Lanes*tr.IntN(20))
			k.words(g, dst)
			tr.keepDrawn(g, dst)
		},
		"normals": func(k normalKernels, tr *trial) {
			g, dst := tr.generator(), tr.floats(NormalBatch*tr.IntN(12))
			if k.normals(g, dst) {
				tr.keep(1)
			}
			tr.keepDrawn(g, dst)
		},
	})
}

func TestOnlyRareRadiiAreRefined(t *testing.T) {
	const draws = 1 << 24
	var g Generator
	g[3] = [...]uint64{1 << 60, 2 << 60, 3 << 60, 4 << 60}
	g.Words(make([]float32, 16*Lanes))
	plain, refined, refinements, changed := make([]float32, draws), make([]float32, draws), 0, 0
	twin := g
	activeNormals.normals(&twin, plain)
	g.Normals(refined, func() uint64 { refinements++; return 1 << 40 })
	for i, x := range refined {
		if x != plain[i] && i%NormalBatch < NormalBatch/2 {
			changed++
			// The uniform is 2^40/2^64 of 2^−20.
			if radius := math.Hypot(float64(x), float64(refined[i+NormalBatch/2])); math.Abs(radius-math.Sqrt(2*44*math.Ln2)) > 1e-5 {
				t.Errorf("value %d has the radius %v", i, radius)
			}
		}
	}
	if refinements == 0 || changed != refinements || g != twin {
		t.Errorf("%d refinements changed %d radii; the states agree: %v", refinements, changed, g == twin)
	}
}
