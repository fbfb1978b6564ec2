package expr

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/mehler-mc/mehler/internal/refusal"
)

func sumOf(x []float64, term func(float64) float64) (sum float64) {
	for _, x := range x {
		sum += term(x)
	}
	return sum
}

// The dimension takes several chunks, and ends within one.
const dim = 5*ChunkRows + 3

func TestValuesAndProgramsMatchGo(t *testing.T) {
	for text, want := range map[string]func(x []float64) float64{
		"-x[1]^2 + 2^x[2] / 3 - x[3]**-2":         func(x []float64) float64 { return -x[0]*x[0] + math.Exp2(x[1])/3 - 1/(x[2]*x[2]) },
		"sin(20 * x[1]) + cos(x[n]) * tanh(x[2])": func(x []float64) float64 { return math.Sin(20*x[0]) + math.Cos(x[dim-1])*math.Tanh(x[1]) },
		"log(sum(exp(3 * x)))": func(x []float64) float64 {
			return math.Log(sumOf(x, func(x float64) float64 { return math.Exp(3 * x) }))
		},
		"sum(abs(x)^2.5) + sum(x^7)": func(x []float64) float64 {
			return sumOf(x, func(x float64) float64 { return math.Pow(math.Abs(x), 2.5) + math.Pow(x, 7) })
		},
		"let m = mean(x); max(x - m) * min(x * m)": func(x []float64) float64 {
			m := floats.Sum(x) / dim
			return (floats.Max(x) - m) * min(floats.Min(x)*m, floats.Max(x)*m)
		},
		"dot(x[2:4], [1, -2, pi]) + norm(x[80:])": func(x []float64) float64 { return x[1] - 2*x[2] + math.Pi*x[3] + floats.Norm(x[79:], 2) },
		"sum(x[:2]^[3, 2]) + prod(x[1:5])":        func(x []float64) float64 { return x[0]*x[0]*x[0] + x[1]*x[1] + floats.Prod(x[:5]) },
		"sum(x > 0 ? floor(x) : sign(x))": func(x []float64) float64 {
			return sumOf(x, func(x float64) float64 { return max(math.Floor(x), -1) })
		},
		"min(x[1], x[2], 0.5) + (0 < x[1] < 1 and not (x[2] >= 0) ? 10 : 0)": func(x []float64) float64 {
			if 0 < x[0] && x[0] < 1 && x[1] < 0 {
				return x[1] + 10
			}
			return min(x[0], x[1], 0.5)
		},
		"sqrt(x[1]) + log(x[2]) + exp(-200 * x[3]^2)": func(x []float64) float64 { return math.Sqrt(x[0]) + math.Log(x[1]) + math.Exp(-200*x[2]*x[2]) },
	} {
		condition, err := Parse("("+text+") < 0", dim)
		if err != nil {
			t.Fatal(text, err)
		}
		term, source, tile := condition.Operands[0], rand.New(rand.NewPCG(1, 1)), make([]float32, dim*width)
		for i := range tile {
			tile[i] = float32(source.NormFloat64())
		}
		for point, fast := range Compile(term).Run(tile) {
			x := make([]float64, dim)
			for i := range x {
				x[i] = float64(tile[i*width+point])
			}
			near := func(got, within float64) bool {
				return math.Abs(got-want(x)) <= within*(1+math.Abs(got)) || math.IsNaN(got) && math.IsNaN(want(x))
			}
			if exact := Value(term, x)[0]; !near(exact, 1e-12) || !near(float64(fast), 1e-4) {
				t.Fatalf("%s is %v in float64 and %v in float32, not %v", text, exact, fast, want(x))
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	doubling := "let a0 = x[1];"
	for i := range 60 {
		doubling += fmt.Sprintf("let a%d = a%d * a%[2]d;", i+1, i)
	}
	for text, want := range map[string]string{
		"":                    "unexpected",
		"x[1] > ":             "unexpected",
		"x[1]":                "not a condition",
		"x > 0":               "all(…)",
		"y > 0":               `"y" is unknown`,
		"sqr(x[1]) > 0":       "did you mean sqrt?",
		"x[84] > 0":           "from 1 to the dimension",
		"x[x[1]] > 0":         "whole number",
		"sum(x[3:2]) > 0":     "empty",
		"sum(x * [1, 2]) > 0": "83 entries meets one of 2",
		"x[1] and x[2] > 0":   "a condition",
		"x[1] % 2 > 0":        "no operator",
		"x[1] > 'a'":          "no meaning",
		"sum([x[1], 2]) > 0":  "fixed numbers",
		"abs(x[1], 2) > 0":    "2 arguments",
		doubling + "a60 > 0":  "operations",
		strings.Repeat("x[1] + ", 5000) + "1 > 0": "nested",
		strings.Repeat("(", 100_000):              "nest",
	} {
		if _, err := Parse(text, dim); !refusal.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: wanted %q, got: %v", text, want, err)
		}
	}
}
