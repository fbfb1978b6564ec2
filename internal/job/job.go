// Package job turns a spec into points, and follows their stages toward a goal.
package job

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/arrays"
	"github.com/mehler-mc/mehler/internal/estimators"
	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/refusal"
	"github.com/mehler-mc/mehler/internal/store"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Limits on a job.
const (
	// MaxSpecBytes bounds an encoded spec.
	MaxSpecBytes = 8*arrays.MaxNumbers + 1<<20

	maxNameLength            = 200
	minPriority, maxPriority = 0.001, 1000
)

// Job is a valid job.
type Job struct {
	ID        string
	Name      string
	Priority  float64
	Goal      *pb.Goal
	Estimator estimators.Estimator
	// Spec has its defaults filled, and none of the fields above.
	Spec   *pb.JobSpec
	Points []Point
}

// Point is one parameter setting.
type Point struct {
	// Key seeds the point's random streams and finds its earlier work.
	Key  []byte
	Spec *pb.JobSpec
}

// New checks a spec, which it then owns.
func New(spec *pb.JobSpec) (*Job, error) {
	estimator, err := estimators.ForSpec(spec)
	if err != nil {
		return nil, err
	}
	j := &Job{Name: spec.Name, Priority: 1, Estimator: estimator, Spec: spec}
	if spec.Priority != nil {
		j.Priority = *spec.Priority
	}
	switch {
	case utf8.RuneCountInString(j.Name) > maxNameLength:
		return nil, refusal.Field("name", "is longer than %d characters", maxNameLength)
	case !utf8.ValidString(j.Name) || strings.ContainsFunc(j.Name, Unprintable):
		return nil, refusal.Field("name", "%q holds a control character", j.Name)
	case !(j.Priority >= minPriority && j.Priority <= maxPriority):
		return nil, refusal.Field("priority", "%v is outside %v to %v", j.Priority, minPriority, maxPriority)
	}
	if j.Goal, err = newGoal(spec, estimator.Traits()); err != nil {
		return nil, err
	}
	spec.Name, spec.Priority, spec.Stop, spec.Confidence = "", nil, nil, nil

	if err := estimator.Normalize(spec); err != nil {
		return nil, err
	}
	j.Points = []Point{{Key: hash(estimator.ID, spec), Spec: spec}}

	id := sha256.New()
	for _, point := range j.Points {
		id.Write(point.Key)
	}
	j.ID = hex.EncodeToString(id.Sum(nil))[:store.IDLength]
	return j, nil
}

// Unprintable tells whether a character could disturb a terminal.
func Unprintable(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EstimatorName is the estimator's key in a job file.
func (j *Job) EstimatorName() string { return strings.TrimPrefix(j.Estimator.ID.Name, method.OnCube) }

// Submission returns a spec that New turns into the same job.
func (j *Job) Submission() *pb.JobSpec {
	spec := &pb.JobSpec{Name: j.Name, Priority: &j.Priority, Stop: j.Goal.Stop, Confidence: &j.Goal.Confidence}
	// Unlike proto.Merge, this shares the arrays.
	for field, value := range j.Spec.ProtoReflect().Range {
		spec.ProtoReflect().Set(field, value)
	}
	return spec
}

// hash covers the messages one by one, so that no two lists of them collide.
func hash(messages ...proto.Message) []byte {
	outer := sha256.New()
	for _, m := range messages {
		inner := sha256.Sum256(store.Encode(m))
		outer.Write(inner[:])
	}
	return outer.Sum(nil)
}
