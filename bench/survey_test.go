//go:build bench && linux

package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mehler-mc/mehler/internal/testbed"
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

func TestExamplesThroughTheCluster(t *testing.T) {
	b := testbed.New(t)
	b.Coordinator()
	b.Worker("--threads", "2", "--allow-exec")
	root, _ := filepath.Abs("../examples")
	paths, _ := filepath.Glob(filepath.Join(root, "*", "*.yaml"))
	var here, there, worst float64
	for _, path := range paths {
		started := time.Now()
		local := b.Mehler("run", path, "--threads", "2", "--allow-exec")
		ran := time.Since(started).Seconds()
		remote := b.Mehler("submit", path, "--wait")
		submitted := time.Since(started).Seconds() - ran
		if t.Logf("%s: %.2f s through run, %.2f s through the cluster", strings.TrimPrefix(path, root+"/"), ran, submitted); local.Digest != remote.Digest {
			t.Error("the digests differ")
		}
		here, there, worst = here+ran, there+submitted, max(worst, submitted-ran)
	}
	t.Logf("%d examples: %.1f s through run, %.1f s through the cluster", len(paths), here, there)
	atMost(t, "most seconds that the cluster adds", worst, 1)
}
