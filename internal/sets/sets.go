// Package sets holds the subsets of R^n that jobs name, and what each can do fast.
//
// Check validates a job's set. Planning reduces it to a Shape, which keeps only what the standard Gaussian can see.
// A shape is then sampled by the arcs that its facets cut from random planes (Cutter), or, if it is a ball,
// by partial sums of its norm (Chunker).
package sets

import (
	"math"

	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// MaxDim is the largest dimension.
const MaxDim = 10_000_000

// Planner reduces a checked set to its shape in the given dimension.
type Planner func(dim int) *pb.Shape

// Check refuses a bad set, and fills in its defaults and the job's dimension.
func Check(spec *pb.JobSpec) (Planner, error) {
	if spec.Dim != nil && (spec.GetDim() < 1 || spec.GetDim() > MaxDim) {
		return nil, refusal.Field("dim", "%d is outside 1 to %d", spec.GetDim(), MaxDim)
	}
	if spec.GetSet().GetKind() == nil {
		return nil, refusal.Field("set", "missing; name one, as in set: {cube: {measure: 0.5}}")
	}
	c := &checker{dim: int(spec.GetDim())}
	planner := c.set(spec.Set)
	if c.err != nil {
		set := spec.Set.ProtoReflect()
		kind := set.WhichOneof(set.Descriptor().Oneofs().ByName("kind")).Name()
		return nil, refusal.Within("set."+string(kind), c.err)
	}
	if c.dim == 0 {
		return nil, refusal.Field("dim", "missing, and no array gives it")
	}
	if spec.Dim == nil {
		spec.Dim = new(uint64(c.dim))
	}
	return planner, nil
}

func (c *checker) set(set *pb.Set) Planner {
	switch kind := set.Kind.(type) {
	case *pb.Set_Halfspace:
		return c.halfspace(kind.Halfspace)
	case *pb.Set_Slab:
		return c.slab(kind.Slab)
	case *pb.Set_Cube:
		return c.cube(kind.Cube)
	case *pb.Set_Ball:
		return c.ball(kind.Ball)
	case *pb.Set_LpBall:
		return c.lpBall(kind.LpBall)
	case *pb.Set_Box:
		return c.box(kind.Box)
	case *pb.Set_Polytope:
		return c.polytope(kind.Polytope)
	case *pb.Set_RandomSlabs:
		return c.randomSlabs(kind.RandomSlabs)
	case *pb.Set_RandomHalfspaces:
		return c.randomHalfspaces(kind.RandomHalfspaces)
	case *pb.Set_SignProduct:
		return c.signProduct(kind.SignProduct)
	}
	panic("sets: a kind of set has no checker")
}

// checker keeps the first fault that it finds, so that a set's checks read as a list.
type checker struct {
	dim int // 0 until it is known
	err error
}

func (c *checker) require(ok bool, field, format string, args ...any) {
	if !ok && c.err == nil {
		c.err = refusal.Field(field, format, args...)
	}
}

// spans takes the dimension from an array, or checks that they agree.
func (c *checker) spans(field string, length int, what string) {
	c.require(length <= MaxDim, field, "has %d %s, and the largest dimension is %d", length, what, MaxDim)
	if c.dim == 0 {
		c.dim = length
	}
	c.require(length == c.dim, field, "has %d %s, but the dimension is %d", length, what, c.dim)
}

func (c *checker) bounds(field string, values ...float64) {
	for i, x := range values {
		if math.IsNaN(x) {
			c.require(false, field, "entry %d is not a number", i+1)
		}
	}
}

func (c *checker) size(field string, size *float64) {
	c.require(size != nil, field, "missing")
	if size != nil {
		c.require(*size >= 0, field, "must be 0 or more, not %v", *size)
	}
}

func (c *checker) measure(measure float64, alternative string, given bool) {
	c.require(!given, "measure", "give either %s or measure, not both", alternative)
	c.require(measure > 0 && measure < 1, "measure", "must be strictly between 0 and 1, not %v", measure)
}

func (c *checker) sizeOrMeasure(field string, size, measure *float64) {
	if measure != nil {
		c.measure(*measure, field, size != nil)
		return
	}
	c.require(size != nil, field, "missing; give %s or measure", field)
	c.size(field, size)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
