package sets

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

func (c *checker) partition(partition *pb.Partition) builder {
	c.require(c.depth == 1, "", "cannot be a part of another set")
	switch kind := partition.GetKind().(type) {
	case *pb.Partition_Argmax:
		defer c.enter("argmax")()
		return c.argmax(kind.Argmax)
	case *pb.Partition_Plurality:
		defer c.enter("plurality")()
		return c.plurality(kind.Plurality)
	case *pb.Partition_Sets:
		defer c.enter("sets")()
		c.labels("", len(kind.Sets.GetSets())+1)
		return c.list(kind.Sets, func(_ *planner, parts []*region) *region {
			return &region{shape: &pb.Shape{Kind: &pb.Shape_Cells{Cells: &pb.ShapeList{}}}, parts: parts}
		})
	}
	c.require(false, "", "needs argmax, sets or plurality")
	return nil
}

func (c *checker) labels(field string, count int) {
	c.require(count >= 2 && count <= MaxLabels, field, "gives %d labels, and a partition has 2 to %d", count, MaxLabels)
}

func (c *checker) argmax(s *pb.Argmax) builder {
	rows, columns := c.matrix("a", s.A)
	c.spans("a", columns, "columns")
	c.labels("a", rows)
	c.require(len(s.B) <= 1 || len(s.B) == rows, "b", "has %d entries, but a has %d rows", len(s.B), rows)
	c.numbers("b", s.B...)
	return func(p *planner) *region { return p.argmax(slices.Collect(slices.Chunk(s.A.Values, columns)), s.B) }
}

// argmax measures each score from the first, which saves a dimension and keeps what they share out of float32.
func (p *planner) argmax(a [][]float64, b []float64) *region {
	scores, rows := &pb.Scores{}, make([]direction, len(a))
	for i := range a {
		d, offset := p.pull(floats.SubTo(make([]float64, len(a[i])), a[i], a[0]))
		scores.Scales, scores.Shifts = append(scores.Scales, d.length), append(scores.Shifts, offset+entry(b, i)-entry(b, 0))
		if rows[i] = d; d.length == 0 {
			rows[i] = direction{make([]float64, p.dim()), 1}
		}
	}
	if largest := floats.Max(scores.Scales); largest > 0 {
		floats.Scale(1/largest, scores.Scales)
		floats.Scale(1/largest, scores.Shifts)
	} else {
		rows[0].row[0] = 1 // a scene needs some coordinate to read
	}
	floats.AddConst(-floats.Max(scores.Shifts), scores.Shifts)
	return &region{shape: &pb.Shape{Kind: &pb.Shape_Scores{Scores: scores}}, forms: along(rows...)}
}

func (c *checker) plurality(s *pb.Plurality) builder {
	c.later(func() {
		if s.Candidates == nil {
			s.Candidates = new(uint64(c.dim))
		}
		c.require(s.GetCandidates() <= uint64(c.dim), "candidates", "%d exceeds the dimension, %d", s.GetCandidates(), c.dim)
		c.labels("candidates", int(s.GetCandidates()))
	})
	c.leastDim = max(c.leastDim, int(min(s.GetCandidates(), MaxDim)))
	return func(p *planner) *region {
		count := int(s.GetCandidates())
		scores, candidates := &pb.Scores{}, make([]int, count)
		for i := range candidates {
			candidates[i], scores.Scales, scores.Shifts = i, append(scores.Scales, p.Sigma(i)), append(scores.Shifts, p.Mean(i))
		}
		floats.AddConst(-floats.Max(scores.Shifts), scores.Shifts)
		return &region{shape: &pb.Shape{Kind: &pb.Shape_Scores{Scores: scores}}, forms: p.coordinates(candidates)}
	}
}
