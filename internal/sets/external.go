package sets

import (
	"fmt"
	"math"
	"slices"

	"github.com/mehler-mc/mehler/internal/external"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxExternalDim keeps a request within 64 MiB.
const maxExternalDim = 1 << 18

func (c *checker) externalPartition(s *pb.ExternalPartition) builder {
	c.require(s.Labels != nil, "labels", "missing; say how many the program gives")
	labels := int(min(s.GetLabels(), math.MaxInt32))
	c.labels("labels", labels)
	return c.external(s, labels)
}

// external takes 0 labels for a set.
func (c *checker) external(spec external.Spec, labels int) builder {
	if c.err == nil {
		c.err = refusal.Within(c.path, external.Check(spec))
	}
	c.later(func() {
		c.require(c.dim <= maxExternalDim, "", "a program can be sent points of at most %d coordinates, not %d", maxExternalDim, c.dim)
	})
	return func(p *planner) *region {
		all, means, sigmas := make([]int, p.Dim), make([]float64, p.Dim), make([]float64, p.Dim)
		for i := range all {
			all[i], means[i], sigmas[i] = i, p.Mean(i), p.Sigma(i)
		}
		o := &pb.Oracle{Means: shortest(means), Sigmas: shortest(sigmas), Use: external.Use(spec), Labels: uint32(labels)}
		p.require(coarseness(o) <= 1<<13, "", "points are sent in single precision, which is too coarse for this Gaussian; "+
			"centre and rescale it, and undo that in the program")
		return &region{shape: &pb.Shape{Kind: &pb.Shape_Oracle{Oracle: o}}, forms: p.coordinates(all)}
	}
}

func hasExternal(set *pb.Set) bool {
	return len(external.AppendPrograms(nil, &pb.JobSpec{Set: set})) > 0
}

// coarseness is how many times coarser float32 is for the worst coordinate than for a standard one.
func coarseness(o *pb.Oracle) (worst float64) {
	for i := range max(len(o.Means), len(o.Sigmas)) {
		switch mean, sigma := math.Abs(entry(o.Means, i)), entry(o.Sigmas, i); {
		case mean+sigma > 1e36:
			return math.Inf(1)
		case sigma > 0:
			worst = max(worst, (mean+1e-37)/sigma)
		}
	}
	return worst
}

// oracleBias allows for the rounding of the points, as for a formula. What the program then does is taken to define the set.
func oracleBias(o *pb.Oracle) float64 {
	return 0x1p-20*(2+math.Sqrt(float64(o.Directions.GetCount()))) + 0x1p-23*coarseness(o)
}

// oracleCost is a guess, between a compiled program and a script.
func oracleCost(dim uint64) (seconds float64, bytes uint64) {
	return 1e-6 + 3e-9*float64(dim), 4 * TileWidth * dim
}

// ask returns the labels of some points, which fill writes one after another.
func ask(o *pb.Oracle, count, dim int, fill func(payload []byte), use func(point, label int)) error {
	least, most := 0.0, 1.0
	if o.Labels > 0 {
		least, most = 1, float64(o.Labels)
	}
	return external.Ask(o.Use, external.Request{Op: "label", Count: count, Dim: dim, Bytes: 4 * count * dim}, fill, func(reply *external.Reply) error {
		if len(reply.Labels) != count {
			return fmt.Errorf("labels has %d entries, and needs %d", len(reply.Labels), count)
		}
		for point, label := range reply.Labels {
			if label < least || label > most || label != math.Trunc(label) {
				return fmt.Errorf("the label %v is not a whole number from %v to %v", label, least, most)
			}
			use(point, int(label-least))
		}
		return nil
	})
}

func (t *Tile) askProgram(o *pb.Oracle) decider {
	rows, dim := t.Projections(o.Directions), int(o.Directions.Count)
	fill := func(payload []byte) {
		for i := range dim {
			mean, sigma := float32(entry(o.Means, i)), float32(entry(o.Sigmas, i))
			for point, y := range rows[i*TileWidth:][:TileWidth] {
				external.PutNumber(payload, point*dim+i, mean+float32(sigma*y))
			}
		}
	}
	return func(masks []uint64) error {
		clear(masks)
		return ask(o, TileWidth, dim, fill, func(point, label int) { masks[label] |= 1 << point })
	}
}

// askPrograms returns the points' labels in each part of the regions that is a program.
func askPrograms(regions []*region, points [][]float64) (answers map[*region][]int, err error) {
	answers = map[*region][]int{}
	askLeaf := func(r *region) {
		o := r.shape.GetOracle()
		for batch := range slices.Chunk(points, TileWidth) {
			if o == nil || err != nil {
				return
			}
			fill := func(payload []byte) {
				for point, z := range batch {
					for i, y := range r.project(z) {
						external.PutNumber(payload, point*r.count+i, float32(entry(o.Means, i)+entry(o.Sigmas, i)*y))
					}
				}
			}
			err = ask(o, len(batch), r.count, fill, func(_, label int) { answers[r] = append(answers[r], label) })
		}
	}
	for _, r := range regions {
		r.leaves(askLeaf)
	}
	return answers, err
}
