package kernel

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// trial makes a kernel's inputs from a seed, and collects the bits of its outputs.
type trial struct {
	*rand.Rand
	t    *testing.T
	bits []uint32
}

// guarded returns a slice that touches an unreadable page, at one end or the other, since the race detector
// and the bounds checks cannot see assembly.
func guarded[T any](tr *trial, n int) []T {
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	inner := RoundUp(size+1, page)
	memory, err := unix.Mmap(-1, 0, inner+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(memory[page:page+inner], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		tr.t.Fatal(err)
	}
	tr.t.Cleanup(func() { _ = unix.Munmap(memory) })
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[page+tr.IntN(2)*(inner-size)])), n)
}

func (tr *trial) floats(n int) []float32 {
	awkward := []float32{0, float32(math.Copysign(0, -1)), 1, -1, 1e-20, -1e-30, 1e-41, 64, -64}
	values := guarded[float32](tr, n)
	for i := range values {
		if values[i] = float32(tr.NormFloat64()); tr.IntN(10) == 0 {
			values[i] = awkward[tr.IntN(len(awkward))]
		}
	}
	return values
}

func (tr *trial) integers(n int, below uint64) []uint32 {
	values := guarded[uint32](tr, n)
	for i := range values {
		values[i] = uint32(tr.Uint64N(below))
	}
	return values
}

func (tr *trial) keep(values ...uint32) { tr.bits = append(tr.bits, values...) }

func (tr *trial) keepFloats(values []float32) {
	for _, x := range values {
		tr.keep(math.Float32bits(x))
	}
}

// compareTwins runs each trial on a family's assembly and on its twins.
func compareTwins[Family any](t *testing.T, active, portable Family, trials map[string]func(Family, *trial)) {
	t.Helper()
	if !useAVX2 {
		t.Skip("only the twins run here")
	}
	for name, run := range trials {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(200) {
				fast, twin := &trial{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}, &trial{Rand: rand.New(rand.NewPCG(seed, 0)), t: t}
				run(active, fast)
				run(portable, twin)
				if !slices.Equal(fast.bits, twin.bits) {
					t.Fatalf("seed %d:\nassembly %x\ntwin     %x", seed, fast.bits, twin.bits)
				}
			}
		})
	}
}

func TestAssemblyNeedsNoAVX512(t *testing.T) {
	paths, err := filepath.Glob("*.s")
	if err != nil || len(paths) == 0 {
		t.Fatal("found no assembly:", err)
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`AVX512|\b[XY](1[6-9]|[23]\d)\b|\b[ZK]\d+\b`).Find(source); found != nil {
			t.Errorf("%s uses %s", path, found)
		}
	}
}
