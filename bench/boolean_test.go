//go:build bench && linux

package bench

import (
	"fmt"
	"strings"
	"testing"
)

func commaList[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func cyclingWeights(dim, size int) string {
	weights := make([]int, dim)
	for i := range weights {
		weights[i] = 1 + i%size
	}
	return "threshold: {weights: " + commaList(weights) + "}"
}

// overlappingTerms is dnf_terms in peers/boolean.py.
func overlappingTerms(dim, width int) string {
	terms := make([][]int, 7<<width/10)
	for term := range terms {
		for place := range width {
			terms[term] = append(terms[term], 1+(term*37+place*(1+term%29))%dim)
		}
	}
	return "dnf: " + commaList(terms)
}

func TestPeersBoolean(t *testing.T) {
	for _, f := range []struct {
		name      string
		dim, size int
		function  string
	}{
		{"majority", 1001, 0, "majority: {}"},
		{"majority", 100001, 0, "majority: {}"},
		{"weighted", 500, 100, cyclingWeights(500, 100)},
		{"tribes", 264, 6, "tribes: {width: 6}"},
		{"tribes", 73814, 13, "tribes: {width: 13}"},
		{"dnf", 500, 8, overlappingTerms(500, 8)},
	} {
		name, args := fmt.Sprintf("%s-%d", f.name, f.dim), fmt.Sprintf("%s %d %d", f.name, f.dim, f.size)
		job := fmt.Sprintf("dim: %d\nfunction: {%s}\n", f.dim, f.function)
		// Printing 100,000 equal influences would take half of the time, and the baseline prints none.
		listed := "{}"
		if f.dim > 10_000 {
			listed = "[1]"
		}
		compare(t,
			workload{
				name: "stability-" + name, target: 50, job: job + "noise_stability: {rho: [0.1, 0.5, 0.9]}", estimate: "stability",
				peers: []string{"boolean.py stability " + args + " 0.1 0.5 0.9"},
			},
			workload{
				name: "influence-" + name, target: 50, job: job + "influence: " + listed, estimate: "total_influence",
				peers: []string{"boolean.py influence " + args},
			},
		)
	}
}
