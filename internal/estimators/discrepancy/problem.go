package discrepancy

import (
	"slices"

	"github.com/mehler-mc/mehler/internal/estimators/discrepancy/cloud"
	"github.com/mehler-mc/mehler/internal/estimators/discrepancy/search"
	"github.com/mehler-mc/mehler/internal/rng"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// problem is a cloud with its points gathered into the sites of a search.
type problem struct {
	cloud *cloud.Cloud
	score pb.MaxHalfspace_Score
	space *search.Space
	// siteOf holds each point's site.
	siteOf []int32
}

// mergedProblem makes one site of equal points. It gives up, and returns nil, once there are more sites than the limit.
func mergedProblem(c *cloud.Cloud, score pb.MaxHalfspace_Score, limit int) *problem {
	siteOf, sites := make([]int32, c.Len()), map[string]int32{}
	var points []int32
	for i := range siteOf {
		site, seen := sites[c.Text(i)]
		if !seen {
			if site, points = int32(len(points)), append(points, int32(i)); len(points) > limit {
				return nil
			}
			sites[c.Text(i)] = site
		}
		siteOf[i] = site
	}
	return &problem{c, score, search.NewSpace(c, points), siteOf}
}

// plainProblem makes a site of each point.
func plainProblem(c *cloud.Cloud, score pb.MaxHalfspace_Score) *problem {
	points := upTo(c.Len())
	return &problem{c, score, search.NewSpace(c, points), points}
}

func upTo(n int) []int32 {
	list := make([]int32, n)
	for i := range list {
		list[i] = int32(i)
	}
	return list
}

// totals returns the weight of the red points as gain, and that of the blue as loss.
func totals(c *cloud.Cloud, red []bool, counted func(point int) bool) (sum search.Mass) {
	for i := range red {
		switch {
		case !counted(i):
		case red[i]:
			sum.Gain += c.Weight(i)
		default:
			sum.Loss += c.Weight(i)
		}
	}
	return sum
}

func all(int) bool { return true }

// scoring turns weights into what the search maximises, which stays in whole numbers if the weights are.
type scoring struct {
	objective search.Objective
	// factor multiplies the red and the blue weights, and the objective is unit times the score.
	factor search.Mass
	unit   float64
	// weights is the cloud's red and blue weight.
	weights search.Mass
}

func newScoring(c *cloud.Cloud, red []bool, score pb.MaxHalfspace_Score) scoring {
	s := scoring{factor: search.Mass{Gain: 1, Loss: 1}, unit: c.Divisor, weights: totals(c, red, all)}
	if score == pb.MaxHalfspace_SCORE_FRACTION_DIFFERENCE {
		s.factor, s.unit = search.Mass{Gain: s.weights.Loss, Loss: s.weights.Gain}, s.weights.Gain*s.weights.Loss
	}
	s.objective = search.Objective{Poisson: score == pb.MaxHalfspace_SCORE_KULLDORFF, Total: s.mass(s.weights)}
	return s
}

func (s *scoring) mass(weights search.Mass) search.Mass {
	return search.Mass{Gain: float64(s.factor.Gain * weights.Gain), Loss: float64(s.factor.Loss * weights.Loss)}
}

// of is the score of a region that holds these weights.
func (s *scoring) of(weights search.Mass) float64 { return s.objective.Score(s.mass(weights)) / s.unit }

// drawer draws masses in proportion to how much each can change what epsilon is a share of.
func (s *scoring) drawer(masses []search.Mass, stream *rng.Stream) func() int {
	through, total, factor := make([]float64, len(masses)), 0.0, search.Mass{Gain: 1, Loss: 1}
	if s.objective.Poisson {
		factor = search.Mass{Gain: s.weights.Loss, Loss: s.weights.Gain}
	}
	for i, m := range masses {
		total += float64(m.Gain*factor.Gain) + float64(m.Loss*factor.Loss)
		through[i] = total
	}
	// There are far fewer draws than masses, so an alias table would not pay.
	return func() int {
		i, _ := slices.BinarySearch(through, (1-rng.Fraction(stream.Uint64()))*total)
		return i
	}
}

// weigh returns the sites' masses when these points are red.
func (p *problem) weigh(red []bool) ([]search.Mass, scoring) {
	masses, s := make([]search.Mass, p.space.Sites()), newScoring(p.cloud, red, p.score)
	for i, site := range p.siteOf {
		if red[i] {
			masses[site].Gain += p.cloud.Weight(i)
		} else {
			masses[site].Loss += p.cloud.Weight(i)
		}
	}
	for site := range masses {
		m := s.mass(masses[site])
		// Cancelling what a site has of both tightens the search's bounds.
		if both := min(m.Gain, m.Loss); !s.objective.Poisson {
			m.Gain, m.Loss = m.Gain-both, m.Loss-both
		}
		masses[site] = m
	}
	if p.cloud.Lifted {
		masses[len(masses)-1].Loss = 2 * (s.objective.Total.Gain + s.objective.Total.Loss)
	}
	return masses, s
}
