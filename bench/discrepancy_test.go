//go:build bench && linux

package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mehler-mc/mehler/internal/testbed"
)

// halfspaceRun times a search of Gaussian points with every digit and random labels, which is the harder case:
// with a signal, the best score rules out more sweeps.
func halfspaceRun(b *testbed.Bed, points, dim int, fields string) (sweeps, seconds float64) {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	var text []byte
	for range points {
		for range dim {
			text = append(strconv.AppendFloat(text, random.NormFloat64(), 'g', -1, 64), ',')
		}
		text = append(text, [2]string{"red\n", "blue\n"}[random.IntN(2)]...)
	}
	job := fmt.Sprintf("max_halfspace: {points: %q, label: %d, red: red, %s}", b.Write("points.csv", string(text)), dim+1, fields)
	seconds = median(rounds, func() float64 {
		result, seconds := timedRun(b, job, "--threads", "1")
		sweeps = float64(result.Samples)
		return seconds
	})
	return sweeps, seconds
}

func TestHalfspaceTimes(t *testing.T) {
	b := testbed.New(t)
	testbed.Program(t, "mehler")
	onOneCore(b)
	for _, c := range []struct {
		points, dim int
		fields      string
		target      float64
	}{{10_000, 2, "", 3}, {500, 3, "", 3}, {1e6, 2, "epsilon: 0.01", 2}} {
		_, seconds := halfspaceRun(b, c.points, c.dim, c.fields)
		atMost(t, strings.TrimSpace(fmt.Sprintf("seconds for %d points in R^%d %s", c.points, c.dim, c.fields)), seconds, c.target)
	}
}

func TestHalfspaceExponents(t *testing.T) {
	b := testbed.New(t)
	testbed.Program(t, "mehler")
	onOneCore(b)
	for _, c := range []struct{ dim, few, many int }{{2, 10_000, 40_000}, {3, 500, 1200}, {4, 150, 280}} {
		_, short := halfspaceRun(b, c.few, c.dim, "")
		_, long := halfspaceRun(b, c.many, c.dim, "")
		exponent := math.Log(long/short) / math.Log(float64(c.many)/float64(c.few))
		atMost(t, fmt.Sprintf("distance from %d of the exponent %.2f", c.dim, exponent), math.Abs(exponent-float64(c.dim)), 0.6)
	}
}

// The peer is charged only for the sweeps that Mehler makes, and not for reading.
func TestPeersDiscrepancy(t *testing.T) {
	for _, c := range [][2]int{{10_000, 2}, {500, 3}} {
		t.Run(fmt.Sprintf("halfspace-%d-%d", c[0], c[1]), func(t *testing.T) {
			b := testbed.New(t)
			testbed.Program(t, "mehler")
			peer := peerCommand(b, "0.5", []string{"discrepancy.py", strconv.Itoa(c[0]), strconv.Itoa(c[1])})
			onOneCore(b)
			sweeps, seconds := halfspaceRun(b, c[0], c[1], "")
			atLeast(t, "times faster than discrepancy.py", sweeps*median(rounds, func() float64 { return runPeer(b, peer).cost() })/seconds, 2)
		})
	}
}
