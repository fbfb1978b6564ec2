package attack

import (
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mehler-mc/mehler/internal/estimators/clwe/instance"
	"github.com/mehler-mc/mehler/internal/kernel"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// labelOnly is the distinguisher that turns a learner into an attack. The learner gets the ±1 labels of the first examples,
// and the statistic is how many of the rest its halfspace agrees with. For uniform y′ that is exactly binomial.
type labelOnly struct {
	training int
	// normal is the learner's halfspace: the sum of label·x over the training examples, unless a stand-in has set it.
	normal        []float32
	labels, along []float32
	agreed        int
}

func designLabelOnly(spec *pb.LabelOnlyAttack, s Setting) (Design, error) {
	if err := checkLabelOnly(spec, s); err != nil {
		return Design{}, err
	}
	heldOut := int(spec.GetHeldOut())
	newTest := func() *labelOnly {
		return &labelOnly{
			training: s.Examples - heldOut, normal: make([]float32, s.Dim),
			labels: make([]float32, s.Width()), along: make([]float32, s.Width()),
		}
	}
	design := Design{
		Summary:   fmt.Sprintf("tests a learner's halfspace on %d held-out labels", heldOut),
		Seconds:   s.seconds(float64(2*s.Dim + 40)),
		Bytes:     4 * float64(3*s.Dim+2*s.Width()),
		Calibrate: func(significance float64) Threshold { return fairCoinThreshold(heldOut, significance) },
		New:       func() Attack { return newTest() },
	}
	if spec.Learner == pb.HalfspaceLearner_HALFSPACE_LEARNER_STAND_IN {
		design.Notes = []string{"the learner is a stand-in that is shown the secret, so this measures the reduction and is no attack"}
		design.New = func() Attack {
			sphere := instance.Secrets{Dim: s.Dim}
			return &standInLearner{labelOnly: newTest(), cosine: spec.GetCosine(), sphere: sphere, aside: sphere.Buffer(1)}
		}
	}
	return design, nil
}

func checkLabelOnly(spec *pb.LabelOnlyAttack, s Setting) error {
	most, usual := s.Examples-1, s.Examples/2
	if spec.Learner == pb.HalfspaceLearner_HALFSPACE_LEARNER_STAND_IN {
		if most, usual = s.Examples, s.Examples; spec.Cosine == nil {
			spec.Cosine = new(1.0)
		}
	} else if spec.Learner = pb.HalfspaceLearner_HALFSPACE_LEARNER_AVERAGE; spec.Cosine != nil {
		return refusal.Field("cosine", "only the stand_in learner takes it")
	}
	if spec.HeldOut == nil {
		spec.HeldOut = new(uint64(usual))
	}
	switch cosine := math.Abs(spec.GetCosine()); {
	case most == 0:
		return refusal.New("needs 2 examples or more: some to learn from and some to hold out")
	case spec.GetHeldOut() < 1 || spec.GetHeldOut() > uint64(most):
		return refusal.Field("held_out", "%d is outside 1 to %d, given %d examples", spec.GetHeldOut(), most, s.Examples)
	case !(cosine <= 1):
		return refusal.Field("cosine", "%v is outside -1 to 1", spec.GetCosine())
	case spec.Cosine != nil && cosine < 1 && s.Dim == 1:
		return refusal.Field("cosine", "%v needs a dim of 2 or more", spec.GetCosine())
	}
	return nil
}

// fairCoinThreshold is the least number of heads that is exceeded no more often than the significance.
func fairCoinThreshold(flips int, significance float64) Threshold {
	n := float64(flips)
	above := func(heads int) float64 {
		if flips > 1e6 { // the library's continued fraction stops too soon, and the normal law is within 1e-7
			return distuv.UnitNormal.CDF((n - 1 - 2*float64(heads)) / math.Sqrt(n))
		}
		return distuv.Binomial{N: n, P: 0.5}.CDF(n - 1 - float64(heads))
	}
	heads := sort.Search(flips, func(heads int) bool { return above(heads) <= significance })
	return Threshold{float64(heads), new(above(heads))}
}

const signBit = 1 << 31

func (a *labelOnly) Begin(*rng.Stream) {
	clear(a.normal)
	a.agreed = 0
}

func (a *labelOnly) Observe(b *Batch) {
	if training := a.trainingIn(b); training > 0 {
		for i, phase := range b.Phase[:training] {
			a.labels[i] = math.Float32frombits(math.Float32bits(1) | math.Float32bits(0.5-phase)&signBit)
		}
		clear(a.labels[training:])
		kernel.AddDots(a.normal, b.X, a.labels)
	}
	a.test(b)
}

func (a *labelOnly) trainingIn(b *Batch) int { return min(max(a.training-b.First, 0), b.Count) }

func (a *labelOnly) test(b *Batch) {
	first := a.trainingIn(b)
	if first == b.Count {
		return
	}
	kernel.CombineRows(a.along, b.X, a.normal)
	along, wrong := a.along[first:b.Count], uint32(0)
	for i, phase := range b.Phase[first:b.Count] {
		wrong += (math.Float32bits(0.5-phase) ^ math.Float32bits(along[i])) / signBit
	}
	a.agreed += len(along) - int(wrong)
}

func (a *labelOnly) Conclude() (Outcome, error) {
	return Outcome{Statistic: float64(a.agreed), Direction: a.normal}, nil
}

// standInLearner returns a halfspace at a chosen cosine to the secret, in place of a learner that nobody has.
type standInLearner struct {
	*labelOnly
	cosine        float64
	sphere        instance.Secrets
	secret, aside []float32
}

func (a *standInLearner) reveal(secret []float32) { a.secret = secret }

func (a *standInLearner) Begin(stream *rng.Stream) {
	a.labelOnly.Begin(stream)
	// A random direction, less its part along the secret, supplies the sine. One too near the secret would lose digits.
	var overlap, scale float64
	for sine := math.Sqrt((1 - a.cosine) * (1 + a.cosine)); sine > 0 && scale == 0; {
		a.sphere.Draw(stream, a.aside)
		if overlap = instance.Dot(a.aside, a.secret); math.Abs(overlap) < 0.9 {
			scale = sine / math.Sqrt((1-overlap)*(1+overlap))
		}
	}
	for i, entry := range a.secret {
		aside := float64(a.aside[i]) - float64(overlap*float64(entry))
		a.normal[i] = float32(float64(a.cosine*float64(entry)) + float64(scale*aside))
	}
}

func (a *standInLearner) Observe(b *Batch) { a.test(b) }
