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
	case *pb.Partition_External:
		defer c.enter("external")()
		return c.externalPartition(kind.External)
	case *pb.Partition_Sets:
		defer c.enter("sets")()
		c.labels("", len(kind.Sets.GetSets())+1)
		return c.list(kind.Sets, (*planner).cells)
	}
	c.require(false, "", "needs argmax, sets, plurality or external")
	return nil
}

func (*planner) cells(parts []*region) *region {
	return &region{shape: &pb.Shape{Kind: &pb.Shape_Cells{Cells: &pb.ShapeList{}}}, parts: parts}
}

// fewLabels tells whether an arg max is better written as polytopes, with a facet for each pair of labels.
func (p *planner) fewLabels(count int) bool { return count <= 16 && count*count*p.Dim <= 1<<22 }

// polytopeCells gives each label but the last the points where no later score is larger.
func (p *planner) polytopeCells(a [][]float64, b []float64) *region {
	parts := make([]*region, len(a)-1)
	for i := range parts {
		var constraints []constraint
		for j := i + 1; j < len(a); j++ {
			lead := floats.SubTo(make([]float64, p.Dim), a[j], a[i])
			constraints = append(constraints, p.constrain(p.pull(lead)[0], interval{everything.lower, entry(b, i) - entry(b, j)}))
		}
		parts[i] = polytope(constraints)
	}
	return p.cells(parts)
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
	if p.fewLabels(len(a)) {
		return p.polytopeCells(a, b)
	}
	scores, rows := &pb.Scores{}, make([]direction, len(a))
	for i := range a {
		f := p.pull(floats.SubTo(make([]float64, len(a[i])), a[i], a[0]))[0]
		scores.Scales, scores.Shifts = append(scores.Scales, f.sigma), append(scores.Shifts, f.mean+entry(b, i)-entry(b, 0))
		if rows[i] = f.direction; f.sigma == 0 {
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
		if p.fewLabels(count) {
			axes := make([][]float64, count)
			for i := range axes {
				axes[i] = make([]float64, p.Dim)
				axes[i][i] = 1
			}
			return p.polytopeCells(axes, nil)
		}
		scores, candidates := &pb.Scores{}, firstIndices(count)
		for i := range candidates {
			scores.Scales, scores.Shifts = append(scores.Scales, p.Sigma(i)), append(scores.Shifts, p.Mean(i))
		}
		floats.AddConst(-floats.Max(scores.Shifts), scores.Shifts)
		return &region{shape: &pb.Shape{Kind: &pb.Shape_Scores{Scores: scores}}, forms: p.coordinates(candidates)}
	}
}
