//go:build bench && linux

package bench

import (
	"fmt"
	"testing"

	"github.com/mehler-mc/mehler/internal/testbed"
)

// Mehler and the child share one core. Each sample of a measure is one point that the child was sent.
func TestExternalProtocol(t *testing.T) {
	b := testbed.New(t)
	child := testbed.Program(t, "child")
	testbed.Program(t, "mehler")
	onOneCore(b)
	for _, dim := range []int{256, 1024} {
		job := fmt.Sprintf("dim: %d\nset: {external: {command: %q}}\nmeasure: {}\nstop: {time: 1s}", dim, child)
		atLeast(t, fmt.Sprintf("million coordinates a second in %d dimensions", dim), median(rounds, func() float64 {
			result, seconds := timedRun(b, job, "--threads", "1", "--allow-exec")
			return float64(result.Samples) * float64(dim) / seconds / 1e6
		}), 200)
	}
}
