package overlap

import (
	"math"
	"math/bits"
	"slices"

	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// capsPerPass keeps the products in the first-level cache.
const capsPerPass = 8 * kernel.TileRows

// capCounter counts the caps that hold each of a batch of points. It works in float32, and settles the close calls
// in float64, so that rounding cannot invent an overlap between caps that only touch.
type capCounter struct {
	caps    *pb.Matrix
	matrix  *kernel.Matrix
	windows kernel.Windows
	dim     int

	// panels holds the points, each with its length as a further coordinate.
	panels, products, point []float32
	sure, possible          [capsPerPass]uint64
	// digits holds the counts in binary, with a bit of each word for each point.
	digits []uint64
}

func capPoints(caps *pb.Matrix) (most int, _ func() sampler) {
	dim := int(caps.Columns) - 1
	matrix := kernel.NewMatrix(rows(caps), dim+1, func(i int, dst []float32) {
		for j, x := range row(caps, i) {
			dst[j] = float32(x)
		}
	})
	starts := make([]uint32, min(capsPerPass, rows(caps)))
	for i := range starts {
		starts[i] = uint32(i * batch)
	}
	return rows(caps), func() sampler {
		c := &capCounter{
			caps: caps, matrix: matrix, windows: kernel.NewWindows(starts, 1), dim: dim,
			panels: make([]float32, batch*(dim+1)), products: make([]float32, batch*capsPerPass), point: make([]float32, dim),
			digits: make([]uint64, bits.Len(uint(rows(caps)))),
		}
		return c.sample
	}
}

func (c *capCounter) sample(stream *rng.Buffer, units int, into *census) {
	for range units / batch {
		c.count(c.draw(stream))
		for i := range batch {
			count := 0
			for place, digit := range c.digits {
				count |= int(digit>>i&1) << (place % 64)
			}
			if into.add(count) {
				into.offer(count, c.pointAt(i))
			}
		}
	}
}

// draw fills the panels, and returns a bound on the rounding error of a product.
func (c *capCounter) draw(stream *rng.Buffer) (margin float32) {
	const width = kernel.PanelColumns
	stream.Normals(c.panels)
	var longest float32
	for panel := range slices.Chunk(c.panels, width*(c.dim+1)) {
		var squares [width]float32
		for d := range c.dim {
			for i, x := range (*[width]float32)(panel[d*width:]) {
				squares[i] += float32(x * x)
			}
		}
		for i, square := range &squares {
			length := float32(math.Sqrt(float64(square)))
			if panel[c.dim*width+i] = length; length > longest {
				longest = length
			}
		}
	}
	return float32(2*ulp*float64(c.dim+2)) * longest
}

func (c *capCounter) count(margin float32) {
	clear(c.digits)
	for first := 0; first < rows(c.caps); first += capsPerPass {
		caps := min(capsPerPass, rows(c.caps)-first)
		c.matrix.MulPanels(c.products[:batch*kernel.RoundUp(caps, kernel.TileRows)], first, c.panels, batch)
		c.windows.SumsAbove(c.sure[:], c.products, margin)
		c.windows.SumsAbove(c.possible[:], c.products, -margin)
		for i, inside := range c.sure[:caps] {
			for near := c.possible[i] &^ inside; near != 0; near &= near - 1 {
				if holds(row(c.caps, first+i), c.pointAt(bits.TrailingZeros64(near))) {
					inside |= near & -near
				}
			}
			for place, digit := range c.digits {
				c.digits[place], inside = digit^inside, digit&inside
			}
		}
	}
}

func (c *capCounter) pointAt(i int) []float32 {
	const width = kernel.PanelColumns
	panel := c.panels[i/width*width*(c.dim+1):]
	for d := range c.point {
		c.point[d] = panel[d*width+i%width]
	}
	return c.point
}
