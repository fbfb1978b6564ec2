//go:build bench && linux

package bench

import (
	"fmt"
	"testing"
)

func TestPeersGeometry(t *testing.T) {
	var workloads []workload
	for _, e := range []struct{ name, fields, estimate string }{
		{"shells", "shell_density: {}", "density"},
		{"learning", "weak_learning: {}", "accuracy"},
		{"hermite", "hermite: {}", "weight"},
		{"area", "surface_area: {}", "surface_area"},
		{"planes", "cross_section: {within: [0.4, 0.6]}", "within"},
		{"sections", "cross_section: {within: [0.4, 0.6], subspace_dim: 8}", "within"},
	} {
		for _, s := range []struct{ name, set, args string }{
			{"cube", "cube: {half_width: 3}", "256 3"},
			{"slabs", "random_slabs: {count: 1024, half_width: 3.4}", "256 3.4 1024"},
		} {
			workloads = append(workloads, workload{
				name: e.name + "-" + s.name, target: 10, estimate: e.estimate,
				job:   fmt.Sprintf("dim: 256\nset: {%s}\n%s", s.set, e.fields),
				peers: []string{fmt.Sprintf("geometry.py %s %s %s", e.name, s.name, s.args)},
			})
		}
	}
	compare(t, workloads...)
}
