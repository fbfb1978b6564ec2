//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

// TestPeersOddInputs holds inputs of awkward sizes to twice the speed of C, or of NumPy where C cannot take them.
func TestPeersOddInputs(t *testing.T) {
	odd := func(name string, dim int, set, args string, rhoCount int) workload {
		rho := []string{"0.9"}
		for i := 1; i < rhoCount; i++ {
			rho = append(rho, fmt.Sprint(float64(i)/float64(rhoCount)))
		}
		peers := plainPeers(args + " " + strings.Join(rho, " "))[:1]
		if rhoCount > 64 {
			peers = plainPeers(args + " " + strings.Join(rho, " "))[1:]
		}
		job := fmt.Sprintf("dim: %d\nset: {%s}\nnoise_stability: {rho: [%s]}", dim, set, strings.Join(rho, ", "))
		return workload{name: name, target: 2, job: job, estimate: "stability", peers: peers}
	}
	slabs := func(name string, dim, count int, width float64, rhoCount int) workload {
		return odd(name, dim, fmt.Sprintf("random_slabs: {count: %d, half_width: %v}", count, width), fmt.Sprint("slabs ", dim, count, width), rhoCount)
	}
	cube := func(name string, dim int, width float64, rhoCount int) workload {
		return odd(name, dim, fmt.Sprintf("cube: {half_width: %v}", width), fmt.Sprint("cube ", dim, width), rhoCount)
	}
	l1 := func(name string, dim int, radius float64, rhoCount int) workload {
		return odd(name, dim, fmt.Sprintf("lp_ball: {p: 1, radius: %v}", radius), fmt.Sprint("l1 ", dim, radius), rhoCount)
	}
	compare(t,
		slabs("3-slabs", 7, 3, 1.3, 1),
		slabs("100000-slabs", 77, 100_000, 4.3, 3),
		slabs("slabs-1000-rho", 101, 333, 3.05, 1000),
		cube("cube-3", 3, 1.3, 1),
		cube("cube-measure-0.001", 333, 2.32, 3),
		cube("cube-measure-0.999", 333, 4.67, 3),
		cube("cube-100003", 100_003, 4.5, 1),
		l1("l1-5", 5, 3.8, 1),
		l1("l1-measure-0.001", 333, 232.5, 3),
		l1("l1-1000-rho", 101, 80.4, 1000),
	)
}
