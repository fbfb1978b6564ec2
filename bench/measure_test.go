//go:build bench && linux

package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func equicorrelated(dim int, rho string) string {
	rows := make([]string, dim)
	for i := range rows {
		row := slices.Repeat([]string{rho}, dim)
		row[i] = "1"
		rows[i] = "[" + strings.Join(row, ",") + "]"
	}
	return fmt.Sprintf("gaussian: {covariance: [%s]}", strings.Join(rows, ","))
}

func TestPeersMeasure(t *testing.T) {
	measure := func(name, space, set, args string) workload {
		job := fmt.Sprintf("%s\nset: {%s}\nmeasure: {}", space, set)
		return workload{name: name, target: 10, job: job, estimate: "measure", peers: []string{"measure.py " + args}}
	}
	orthant := measure("orthant-100", equicorrelated(100, "0.5"), "box: {upper: 0}", "box 100 0.5 -inf 0")
	orthant.peers = append(orthant.peers, "numpy_mc.py orthant 100 0.5")
	compare(t,
		orthant,
		measure("box-20", equicorrelated(20, "0.3"), "box: {lower: -1, upper: 2}", "box 20 0.3 -1 2"),
		measure("outside-100", equicorrelated(100, "0.5"), "complement: {cube: {half_width: 5}}", "outside 100 0.5 5"),
		measure("slabs-256", "dim: 256", "random_slabs: {count: 1024, half_width: 3.4}", "slabs 256 1024 3.4"),
		measure("slabs-32", "dim: 32", "random_slabs: {count: 128, half_width: 2.75}", "slabs 32 128 2.75"),
		measure("l1-512", "dim: 512", "lp_ball: {p: 1, radius: 408.5}", "lp 512 1 408.5"),
		measure("l3-20", "dim: 20", "lp_ball: {p: 3, radius: 3.1}", "lp 20 3 3.1"),
		measure("ellipsoid-12", "dim: 12", "quadric: {q: [[1,2,3,4,5,6,7,8,9,10,11,12]], c: 70}", "ellipsoid 12 70"),
		measure("hyperbola", "dim: 2", "expr: 'x[1] * x[2] > 3'", "hyperbola 2 3"),
		measure("union-50", "dim: 50", "union: [{ball: {radius: 6.8}}, {cube: {half_width: 2.3}}]", "ball_or_cube 50 6.8 2.3"),
		measure("cubic-100", "dim: 100", "expr: 'sum(x^3) < 10'", "cubic 100 10"),
	)
}
