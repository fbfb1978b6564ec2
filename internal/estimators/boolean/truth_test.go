package boolean_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// table is a function's ±1 values. Bit i of the index is set where variable i+1 is +1.
type table []float64

// example is a function as a job gives it, and as its definition does.
type example struct {
	dim      int
	function string
	holds    func(x int) bool
}

func (e example) job(rest string, args ...any) string {
	return fmt.Sprintf("dim: %d\nfunction: {%s}\n", e.dim, e.function) + fmt.Sprintf(rest, args...)
}

func sign(positive bool) float64 {
	if positive {
		return 1
	}
	return -1
}

func isPlus(x, variable int) bool { return x>>(variable-1)&1 == 1 }

func ones(x int) int { return bits.OnesCount(uint(x)) }

func list[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func (e example) table() table {
	t := make(table, 1<<e.dim)
	for x := range t {
		t[x] = sign(e.holds(x))
	}
	return t
}

// coefficients is the Walsh–Hadamard transform.
func (t table) coefficients() []float64 {
	c := slices.Clone(t)
	for bit := 1; bit < len(c); bit *= 2 {
		for x := range c {
			if x&bit == 0 {
				c[x], c[x|bit] = (c[x|bit]+c[x])/2, (c[x|bit]-c[x])/2
			}
		}
	}
	return c
}

// spectral is Σ f̂(S)²·factor(S).
func spectral(coefficients []float64, factor func(set int) float64) (sum float64) {
	for set, c := range coefficients {
		sum += c * c * factor(set)
	}
	return sum
}

func indicator(holds bool) float64 { return (1 + sign(holds)) / 2 }

func weightAt(coefficients []float64, level int) float64 {
	return spectral(coefficients, func(set int) float64 { return indicator(ones(set) == level) })
}

func stabilityAt(coefficients []float64, rho float64) float64 {
	return spectral(coefficients, func(set int) float64 { return math.Pow(rho, float64(ones(set))) })
}

func influenceOf(coefficients []float64, variable int) float64 {
	return spectral(coefficients, func(set int) float64 { return indicator(isPlus(set, variable)) })
}

func totalInfluence(coefficients []float64) float64 {
	return spectral(coefficients, func(set int) float64 { return float64(ones(set)) })
}

func (t table) density(k int) float64 {
	var trues, points float64
	for x, value := range t {
		if ones(x) == k {
			trues, points = trues+indicator(value > 0), points+1
		}
	}
	return trues / points
}

func (t table) agreementWithMajority(dim int) (share float64) {
	for x, value := range t {
		share += indicator(value == sign(2*ones(x) >= dim)) / float64(len(t))
	}
	return share
}

func dnfExample(dim int, terms ...[]int) example {
	return example{dim, "dnf: " + list(terms), func(x int) bool {
		return slices.ContainsFunc(terms, func(term []int) bool {
			return !slices.ContainsFunc(term, func(literal int) bool { return isPlus(x, max(literal, -literal)) != (literal > 0) })
		})
	}}
}

func thresholdExample(bound int, weights ...int) example {
	return example{len(weights), fmt.Sprintf("threshold: {weights: %s, threshold: %d}", list(weights), bound), func(x int) bool {
		sum := 0
		for i, w := range weights {
			sum += w * int(sign(isPlus(x, i+1)))
		}
		return sum >= bound
	}}
}

func majorityExample(dim, count int) example {
	return example{dim, fmt.Sprintf("majority: %d", count), func(x int) bool { return 2*ones(x%(1<<count)) >= count }}
}

func tribesExample(dim, width int) example {
	return example{dim, fmt.Sprintf("tribes: {width: %d}", width), func(x int) bool {
		for range dim / width {
			if ones(x%(1<<width)) == width {
				return true
			}
			x >>= width
		}
		return false
	}}
}

func randomTree(random *rand.Rand, dim, depth int) example {
	if depth == 0 {
		value := random.IntN(2) == 0
		return example{dim, fmt.Sprintf("decision_tree: {value: %v}", sign(value)), func(int) bool { return value }}
	}
	variable, minus, plus := 1+random.IntN(dim), randomTree(random, dim, depth-1), randomTree(random, dim, random.IntN(depth))
	branch := func(e example) string { return strings.TrimPrefix(e.function, "decision_tree: ") }
	return example{dim, fmt.Sprintf("decision_tree: {variable: %d, minus: %s, plus: %s}", variable, branch(minus), branch(plus)), func(x int) bool {
		if isPlus(x, variable) {
			return plus.holds(x)
		}
		return minus.holds(x)
	}}
}

// randomExamples has one function of each kind.
func randomExamples(random *rand.Rand, dim int) []example {
	some := func(most int) (variables []int) {
		for _, i := range random.Perm(dim)[:1+random.IntN(min(most, dim))] {
			variables = append(variables, i+1)
		}
		return variables
	}
	terms, weights := make([][]int, 1+random.IntN(dim)), make([]int, dim)
	for i := range terms {
		for range 2 + random.IntN(4) { // a variable may come twice, with either sign
			terms[i] = append(terms[i], (1+random.IntN(dim))*int(sign(random.IntN(3) > 0)))
		}
	}
	for i := range weights {
		weights[i] = random.IntN(14) - 4
	}
	factors, read := some(dim), some(7)
	values := make([]float64, 1<<len(read))
	for i := range values {
		values[i] = sign(random.IntN(2) == 0)
	}
	return []example{
		dnfExample(dim, terms...),
		thresholdExample(random.IntN(9)-4, weights...),
		thresholdExample(random.IntN(dim), slices.Repeat([]int{1}, dim)...),
		majorityExample(dim, 1+random.IntN(dim)),
		tribesExample(dim, 1+random.IntN(min(4, dim))),
		randomTree(random, dim, 6),
		{dim, "parity: {variables: " + list(factors) + "}", func(x int) bool {
			product := 1.0
			for _, variable := range factors {
				product *= sign(isPlus(x, variable))
			}
			return product > 0
		}},
		{dim, fmt.Sprintf("junta: {variables: %s, table: %s}", list(read), list(values)), func(x int) bool {
			row := 0
			for _, variable := range read {
				row = 2*row + int(indicator(isPlus(x, variable)))
			}
			return values[row] > 0
		}},
	}
}
