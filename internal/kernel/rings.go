package kernel

import "github.com/mehler-mc/mehler/internal/kernel/numbers"

//go:generate env GOFLAGS=-tags=purego FAMILY=rings go run -C gen . -out ../rings_avx2_amd64.s -stubs ../rings_avx2_amd64.go -pkg kernel

// ringKernels is one implementation of the family that pairs each column x of a tile with the column z
// that is some shift further round.
type ringKernels struct {
	ringFill     func(ring, rows, scales []float32)
	ringMix      func(dst, ring, partners, a, b []float32)
	ringDots     func(sums, ring, partners, weights []float32)
	ringExtremes func(extremes, ring, partners []float32)
	ringCuts     func(masks []uint64, ring, partners, reaches, frame []float32)
	within       func(masks []uint64, rows, low, high []float32)
	largestForms func(largest, points, forms []float32, depth int)
}

var portableRings = ringKernels{
	ringFill:     ringFillGo,
	ringMix:      ringMixGo,
	ringDots:     ringDotsGo,
	ringExtremes: ringExtremesGo,
	ringCuts:     ringCutsGo,
	within:       withinGo,
	largestForms: largestFormsGo,
}

var activeRings = portableRings

const ringColumns = numbers.RingColumns

const (
	// MaxShift is the largest shift whose pairs are all new.
	MaxShift = SumColumns/2 - 1
	// Apart is the shift that takes each partner from another tile, so that no two pairs share a column.
	Apart = SumColumns
)

// Columns holds a number for each column of a tile.
type Columns = [SumColumns]float32

// Ring is a tile of SumColumns columns, laid out so that each column x can be read beside a partner z.
type Ring struct{ values, earlier []float32 }

// RingRowBytes is the memory for one row of a Ring.
const RingRowBytes = 4 * ringColumns

// NewRing allocates a ring.
func NewRing(rows int) Ring { return Ring{values: make([]float32, rows*ringColumns)} }

// NewRingApart allocates a ring with an Earlier one.
func NewRingApart(rows int) Ring { return Ring{NewRing(rows).values, NewRing(rows).values} }

// Rows is the number of rows.
func (r Ring) Rows() int { return len(r.values) / ringColumns }

// Slice shares the rows from first up to end.
func (r Ring) Slice(first, end int) Ring {
	if r.values = r.values[first*ringColumns : end*ringColumns]; r.earlier != nil {
		r.earlier = r.earlier[first*ringColumns : end*ringColumns]
	}
	return r
}

// Row returns one row's entries, and those of their partners.
func (r Ring) Row(row, shift int) (x, z *Columns) {
	return (*Columns)(r.values[row*ringColumns:]), (*Columns)(r.partners(shift)[row*ringColumns:])
}

// partners starts at the first column's partner. The rows are as far apart as the ring's.
func (r Ring) partners(shift int) []float32 {
	if shift == Apart {
		return r.earlier[:len(r.values)]
	}
	require(shift >= 0 && shift <= MaxShift, "the shift is out of range")
	return r.values[min(shift, len(r.values)):]
}

// Earlier is the ring that holds the partners at the shift Apart.
func (r Ring) Earlier() Ring { return Ring{values: r.earlier} }

// Fill takes the rows of a tile, each times its scale.
func (r Ring) Fill(rows, scales []float32) {
	activeRings.ringFill(r.values, rows[:r.Rows()*SumColumns], scales[:r.Rows()])
}

func ringFillGo(ring, rows, scales []float32) {
	for row, scale := range scales {
		for column := range ringColumns {
			ring[row*ringColumns+column] = scale * rows[row*SumColumns+column%SumColumns]
		}
	}
}

// Mix writes the tile a·x + b·z.
func (r Ring) Mix(dst []float32, a, b *Columns, shift int) {
	activeRings.ringMix(dst[:r.Rows()*SumColumns], r.values, r.partners(shift), a[:], b[:])
}

func ringMixGo(dst, ring, partners, a, b []float32) {
	for i := range dst {
		column := i % SumColumns
		at := i/SumColumns*ringColumns + column
		dst[i] = fma(b[column], partners[at], float32(a[column]*ring[at]))
	}
}

// AddDots adds each column's Σ weights[i]·x[i]·z[i] to sums.
func (r Ring) AddDots(sums *Columns, weights []float32, shift int) {
	const run = 256 // short sums keep their digits
	for first := 0; first < r.Rows(); first += run {
		end := min(first+run, r.Rows())
		activeRings.ringDots(sums[:], r.values[first*ringColumns:], r.partners(shift)[first*ringColumns:], weights[first:end])
	}
}

func ringDotsGo(sums, ring, partners, weights []float32) {
	for column := range sums {
		var sum float32
		for row, weight := range weights {
			at := row*ringColumns + column
			sum = fma(float32(weight*ring[at]), partners[at], sum)
		}
		sums[column] += sum
	}
}

// Extremes holds four rows: each column's largest and least entry of x + z, and then of x − z.
type Extremes [4 * SumColumns]float32

// Widen makes the extremes take in the ring's rows. They are those of one shift after another.
func (r Ring) Widen(extremes []Extremes, firstShift int) {
	const run = 48 * ringColumns // the rows are read four times for each shift, so they should stay in the first-level cache
	for first := 0; first < len(r.values); first += run {
		for i := range extremes {
			activeRings.ringExtremes(extremes[i][:], r.values[first:min(first+run, len(r.values))], r.partners(firstShift + i)[first:])
		}
	}
}

func ringExtremesGo(extremes, ring, partners []float32) {
	for first := 0; first < len(ring); first += ringColumns {
		for column := range SumColumns {
			x, z := ring[first+column], partners[first+column]
			for i, y := range [...]float32{x + z, x - z} {
				at := 2*i*SumColumns + column
				if y > extremes[at] {
					extremes[at] = y
				}
				if y < extremes[at+SumColumns] {
					extremes[at+SumColumns] = y
				}
			}
		}
	}
}

// Frame holds three rows a, b and c. They turn each column's x and z into u = a·x and v = b·x + c·z.
type Frame [3 * SumColumns]float32

// Turn returns a column's u and v.
func (f *Frame) Turn(column int, x, z float32) (u, v float32) {
	return f[column] * x, float32(f[SumColumns+column]*x) + float32(f[2*SumColumns+column]*z)
}

// Cuts sets a mask for each row, with a bit for each column where u² + v² exceeds the row's reach.
func (r Ring) Cuts(masks []uint64, reaches []float32, frame *Frame, shift int) {
	activeRings.ringCuts(masks[:r.Rows()], r.values, r.partners(shift), reaches[:r.Rows()], frame[:])
}

func ringCutsGo(masks []uint64, ring, partners, reaches, frame []float32) {
	for row := range masks {
		masks[row] = 0
		for column := range SumColumns {
			at := row*ringColumns + column
			if u, v := (*Frame)(frame).Turn(column, ring[at], partners[at]); fma(v, v, float32(u*u)) > reaches[row] {
				masks[row] |= 1 << column
			}
		}
	}
}

// Within sets a mask for each row of a tile, with a bit for each entry that lies from its column's low to its high.
func Within(masks []uint64, rows []float32, low, high *Columns) {
	activeRings.within(masks, rows[:len(masks)*SumColumns], low[:], high[:])
}

func withinGo(masks []uint64, rows, low, high []float32) {
	for row := range masks {
		masks[row] = 0
		for column, y := range rows[row*SumColumns:][:SumColumns] {
			if y >= low[column] && y <= high[column] {
				masks[row] |= 1 << column
			}
		}
	}
}

// LargestForms writes, for each column of points, the largest absolute value of some affine forms. Each form is a
// constant and then a weight for each row of points. There are an even number of forms.
func LargestForms(largest *Columns, points, forms []float32) {
	depth := len(points) / SumColumns
	require(depth > 0 && len(forms)%(2*(depth+1)) == 0, "forms come in pairs")
	activeRings.largestForms(largest[:], points, forms, depth)
}

func largestFormsGo(largest, points, forms []float32, depth int) {
	clear(largest)
	for ; len(forms) > 0; forms = forms[depth+1:] {
		for column := range largest {
			y := forms[0]
			for row, weight := range forms[1 : depth+1] {
				y = fma(weight, points[row*SumColumns+column], y)
			}
			largest[column] = max(largest[column], abs(y))
		}
	}
}

// ArcList finds, for many u, v and t at once, the arc of angles θ where u·cos θ + v·sin θ > t.
type ArcList struct {
	u, v, t               [numbers.ArcBatch]float32
	start, length, labels [numbers.ArcBatch]uint32
	count                 int
}

// Add takes one more arc, with a label below 2^31, and tells whether the list is now full.
func (l *ArcList) Add(u, v, t float32, label uint32) (full bool) {
	l.u[l.count], l.v[l.count], l.t[l.count], l.labels[l.count] = u, v, t, label
	l.count++
	return l.count == len(l.u)
}

// Solve empties the list. Angles are in 1/Turn of the circle, or if folded of half of it; starts are modulo Turn.
func (l *ArcList) Solve(folded bool) (start, length, labels []uint32) {
	var fold uint32
	if folded {
		fold = 1
	}
	count := l.count
	l.count = 0
	active.arcs(l.start[:RoundUp(count, 2*Lanes)], l.length[:], l.labels[:], l.u[:], l.v[:], l.t[:], 0, fold)
	return l.start[:count], l.length[:count], l.labels[:count]
}
