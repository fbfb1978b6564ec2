package boolean_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/boolean"
	"github.com/mehler-mc/mehler/internal/job"
	"github.com/mehler-mc/mehler/internal/jobtest"
	"github.com/mehler-mc/mehler/internal/worker"
)

// Samplers keep their buffers from block to block, and nothing in them may carry over.
func TestBlocksDoNotDependOnEarlierOnes(t *testing.T) {
	jobs := []*job.Job{
		jobtest.Job(t, "dim: 12\nfunction: tribes\nfourier: {max_level: 6}"),
		jobtest.Job(t, "dim: 40\nfunction: {threshold: {threshold: 2}}\nslice_density: [3, 21]"),
		jobtest.Job(t, "dim: 60\nfunction: {tribes: 20}\nmeasure: {}"),
		jobtest.Job(t, "dim: 30\nfunction: {majority: 5}\nlearn: {learner: low_degree, examples: [600, 40]}"),
		jobtest.Job(t, "dim: 30\nfunction: {parity: {count: 3}}\nlearn: {learner: junta, examples: [300, 20]}"),
		jobtest.Job(t, "function: {threshold: {weights: [-3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4, 3, 4]}}\nfourier: {max_level: 5}"),
	}
	for _, m := range boolean.Methods {
		for _, proof := range m.Traits().Proofs {
			j, err := job.New(proof)
			jobtest.Must(t, err)
			jobs = append(jobs, j)
		}
	}
	for _, j := range jobs {
		plan, err := j.Plan(t.Context(), j.Points[0], nil)
		jobtest.Must(t, err)
		used, err := worker.Prepare(plan)
		jobtest.Must(t, err)
		_, err = used.Run(1, 3)
		jobtest.Must(t, err)
		again, err := used.Run(0, 1)
		jobtest.Must(t, err)
		if fresh, err := worker.RunOnce(plan, 0, 1); err != nil || !proto.Equal(fresh, again) {
			t.Errorf("%v: a used thread gives another tally (%v)", j.Spec, err)
		}
	}
}
