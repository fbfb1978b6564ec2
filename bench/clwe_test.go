//go:build bench && linux

package bench

import (
	"fmt"
	"strconv"
	"testing"
)

func TestPeersCLWE(t *testing.T) {
	compare(t, workload{
		name: "clwe", target: 10, job: "dim: 256\nclwe: {period: 0.25, sigma: 0.025, cosine: 0.999}", estimate: "agreement",
		peers: plainPeers("clwe 0.25 0.025 0.999"), scale: 0.25,
	})
}

// Each attack is set to succeed about half the time, where the variance of a trial is easiest to measure.
func TestPeersAttacks(t *testing.T) {
	attack := func(name string, dim, examples int, period, sigma float64, fields, size string) workload {
		return workload{
			name: name + "-" + strconv.Itoa(dim), target: 2, estimate: "advantage",
			job:   fmt.Sprintf("dim: %d\nclwe_attack: {examples: %d, period: %v, sigma: %v, %s}", dim, examples, period, sigma, fields),
			peers: []string{fmt.Sprintln("clwe.py", name, dim, examples, period, sigma, size)},
		}
	}
	compare(t,
		attack("mean", 64, 4096, 2.27, 0.1, "attack: mean", ""),
		attack("eigenvector", 64, 4096, 2.22, 0.1, "attack: eigenvector", ""),
		attack("covariance", 64, 4096, 2.08, 0.1, "attack: covariance", ""),
		attack("random_search", 4, 256, 0.6, 0.05, "attack: {periodogram: {candidates: 1000}}", "1000"),
		attack("sparse_search", 24, 256, 0.25, 0.069, "sparsity: 3, attack: periodogram", "3"),
		attack("label_only", 64, 4096, 2.45, 0.1, "attack: label_only", ""),

		attack("mean", 2, 20, 5, 0.1, "attack: mean", ""),
		attack("eigenvector", 3, 50, 3.3, 0.1, "attack: eigenvector", ""),
		attack("covariance", 3, 12, 3, 0.1, "attack: covariance", ""),
		attack("random_search", 2, 30, 0.5, 0.1, "attack: {periodogram: {candidates: 300}}", "300"),
		attack("sparse_search", 12, 60, 0.5, 0.1, "sparsity: 6, attack: periodogram", "6"),
		attack("label_only", 2, 60, 4, 0.1, "attack: label_only", ""),

		attack("mean", 768, 4096, 2.55, 0.1, "attack: mean", ""),
		attack("eigenvector", 768, 4096, 2.85, 0.1, "attack: eigenvector", ""),
		attack("covariance", 768, 4096, 2.45, 0.1, "attack: covariance", ""),
		attack("random_search", 100, 1000, 3.1, 0.1, "attack: {periodogram: {candidates: 1000}}", "1000"),
		attack("sparse_search", 200, 60, 0.5, 0.09, "sparsity: 2, attack: periodogram", "2"),
		attack("label_only", 768, 4096, 2.75, 0.1, "attack: label_only", ""),
	)
}
