// Package estimators lists the methods, by the name of their field in a job file.
package estimators

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/estimators/stability"
	"github.com/mehler-mc/mehler/internal/refusal"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

var registry = map[string]method.Method{
	"noise_stability": stability.Method{},
}

// Estimator is a method with its name and version.
type Estimator struct {
	method.Method
	ID *pb.MethodVersion
}

func named(name string) Estimator {
	return Estimator{registry[name], &pb.MethodVersion{Name: name, Version: registry[name].Traits().Version}}
}

func names() []string { return slices.Sorted(maps.Keys(registry)) }

// All lists the estimators of this build.
func All() []Estimator {
	var all []Estimator
	for _, name := range names() {
		all = append(all, named(name))
	}
	return all
}

// ForSpec returns the estimator that a job names.
func ForSpec(spec *pb.JobSpec) (Estimator, error) {
	message := spec.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().ByName("estimator"))
	if field == nil {
		return Estimator{}, refusal.New("the job names no estimator; add one of: %s", strings.Join(names(), ", "))
	}
	return named(string(field.Name())), nil
}

// ForPlan returns the estimator that made a plan, if this build has that version of it.
func ForPlan(plan *pb.Plan) (Estimator, error) {
	id := plan.GetMethod()
	if m, ok := registry[id.GetName()]; !ok || m.Traits().Version != id.GetVersion() {
		return Estimator{}, fmt.Errorf("this build lacks version %d of %q", id.GetVersion(), id.GetName())
	}
	return named(id.GetName()), nil
}
