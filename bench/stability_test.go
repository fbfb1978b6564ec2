//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

const manyRho = "0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99"

func stabilityJob(dim int, set string) string {
	return fmt.Sprintf("dim: %d\nset: {%s}\nnoise_stability: {rho: [%s]}", dim, set, manyRho)
}

// plainPeers are C with oneMKL, and NumPy.
func plainPeers(args string) []string { return []string{"mkl_mc.c " + args, "numpy_mc.py " + args} }

func TestPeersStability(t *testing.T) {
	stability := func(name string, target float64, job, args string) workload {
		return workload{name: name, target: target, job: job, estimate: "stability", peers: plainPeers(args + " " + strings.ReplaceAll(manyRho, ",", ""))}
	}
	compare(t,
		workload{name: "normals", target: 2, peers: plainPeers("normals")},
		stability("slabs-256", 20, stabilityJob(256, "random_slabs: {count: 1024, half_width: 3.4}"), "slabs 256 1024 3.4"),
		stability("slabs-32", 4, stabilityJob(32, "random_slabs: {count: 128, half_width: 2.75}"), "slabs 32 128 2.75"),
		stability("cube-1024", 20, stabilityJob(1024, "cube: {half_width: 3.4}"), "cube 1024 3.4"),
		stability("l1-512", 3, stabilityJob(512, "lp_ball: {p: 1, radius: 408.5}"), "l1 512 408.5"),
	)
}
