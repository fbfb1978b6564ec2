//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

// axisCaps has a cap around both ends of each axis.
func axisCaps(dim int, angle float64) string {
	var rows []string
	for axis := range dim {
		for _, end := range []string{"1, ", "-1, "} {
			rows = append(rows, "["+strings.Repeat("0, ", axis)+end+strings.Repeat("0, ", dim-axis-1)+"]")
		}
	}
	return fmt.Sprintf("cover_overlap: {cover: {caps: {centres: [%s], angle: %v}}}", strings.Join(rows, ", "), angle)
}

func TestPeersReplicability(t *testing.T) {
	against := func(args, estimate, job string) workload {
		return workload{name: strings.ReplaceAll(args, " ", "-"), target: 2, job: job, estimate: estimate, peers: []string{"replicability.py " + args}}
	}
	learn := func(args, fields string) workload { return against(args, "probability", "replicability: {"+fields+"}") }
	compare(t,
		learn("table", "class: [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1], [1, 0, 0, 0]], distribution: [0.7, 0.15, 0.1, 0.05], target: 4, examples: 6"),
		learn("thresholds 1000 300 500", "thresholds: 1000, target: 300, examples: 500, learner: random_consistent"),
		learn("projections 16 0.3 10 0.05", "projections: 16, disagreement: 0.3, examples: 10, target: 1, learner: majority_first"),
		learn("projections 100 0.45 8 0.1", "projections: 100, disagreement: 0.45, examples: 8, tolerance: 0.1, target: 1, learner: majority_first"),
		against("kneser 8", "share", "dim: 8\nkneser_chains: least_element"),
		against("kneser 1000", "share", "dim: 1000\nkneser_chains: least_element"),
		against("barycentric 50", "share", "dim: 50\ncover_overlap: barycentric"),
		against("caps 20 1.3", "share", axisCaps(20, 1.3)),
	)
}
