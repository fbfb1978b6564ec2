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
		for _, s := range []struct {
			name, kind string
			dim        int
			set, args  string
			target     float64
		}{
			{"cube", "cube", 256, "cube: {half_width: 3}", "3", 10},
			{"slabs", "slabs", 256, "random_slabs: {count: 1024, half_width: 3.4}", "3.4 1024", 10},
			// In few dimensions vectors are cheap, so there is less to gain by pairing them.
			{"cube-4", "cube", 4, "cube: {half_width: 1.41}", "1.41", 5},
			{"slabs-32", "slabs", 32, "random_slabs: {count: 128, half_width: 2.7}", "2.7 128", 5},
		} {
			if e.name == "sections" && s.dim < 8 {
				continue
			}
			workloads = append(workloads, workload{
				name: e.name + "-" + s.name, target: s.target, estimate: e.estimate,
				job:   fmt.Sprintf("dim: %d\nset: {%s}\n%s", s.dim, s.set, e.fields),
				peers: []string{fmt.Sprintf("geometry.py %s %s %d %s", e.name, s.kind, s.dim, s.args)},
			})
		}
	}
	compare(t, workloads...)
}
