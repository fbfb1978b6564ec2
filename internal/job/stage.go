package job

import (
	"context"
	"crypto/sha256"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/external"
	"github.com/mehler-mc/mehler/internal/ladder"
	"github.com/mehler-mc/mehler/internal/store"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// maxLead bounds how far workers run ahead of the rungs, while the forecast rests on few blocks.
const maxLead = 64

// Stage is a planned stage and its work so far.
type Stage struct {
	Plan       *pb.Plan
	PlanSHA256 store.Hash
	// Record is its part of the checkpoint.
	Record *pb.StageRecord

	ladder   *pb.Ladder
	packed   int // the rungs that Record.Ladder holds
	reporter method.Reporter

	judged   int // the rungs that the stop rule has read
	findings method.Findings
	signs    signRule
	verdict  Verdict
}

// Plan works out the stage of a point that follows the earlier ones. It gives up, leaving the work to end by itself,
// when the context does.
func (j *Job) Plan(ctx context.Context, point Point, earlier []method.Stage) (*pb.Plan, error) {
	var plan *pb.Plan
	done := make(chan error, 1)
	go func() {
		done <- method.Guard(func() (err error) {
			plan, err = j.Estimator.Plan(point.Spec, earlier)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case err := <-done:
		if err != nil {
			return nil, err
		}
	}
	seed := sha256.Sum256(fmt.Appendf(nil, "%x stage %d", point.Key, len(earlier)))
	plan.Method, plan.Seed = j.Estimator.ID, seed[:]
	plan.Programs = external.AppendPrograms(nil, point.Spec)
	for _, program := range plan.Programs {
		plan.SharedBytes += uint64(proto.Size(program))
		plan.Summary = append(plan.Summary, "it runs "+external.Describe(program)+", which needs --allow-exec")
	}
	return plan, nil
}

// Top is the highest complete rung, or nil.
func (s *Stage) Top() *pb.Rung { return s.rung(len(s.ladder.Rungs)) }

func (s *Stage) rung(count int) *pb.Rung {
	if count == 0 {
		return nil
	}
	return s.ladder.Rungs[count-1]
}

// Add takes the rungs that follow Top, and the state beyond them.
func (s *Stage) Add(rungs []*pb.Rung, open []*pb.OpenRung, blocks uint64, activeSeconds float64) {
	s.ladder.Rungs = append(s.ladder.Rungs, rungs...)
	s.Record.Open, s.Record.Blocks, s.Record.ActiveSeconds = open, blocks, activeSeconds
}

// judge reads the new rungs in order, up to the first that meets the stop rule.
func (s *Stage) judge(goal *pb.Goal, points int) (err error) {
	if s.judged == 0 {
		s.apply(goal, points, nil)
	}
	for !s.Stopped() && s.judged < len(s.ladder.Rungs) {
		rung := s.ladder.Rungs[s.judged]
		if !s.Plan.Preliminary {
			if s.findings, err = s.reporter(rung.Tally); err != nil {
				return err
			}
		}
		s.apply(goal, points, rung)
		s.judged++
	}
	return nil
}

func (s *Stage) apply(goal *pb.Goal, points int, rung *pb.Rung) {
	if s.verdict = Judge(goal.Stop, s.Plan, rung, s.findings.Estimates); !goal.Stop.SignResolved {
		return
	}
	targets := targetsOf(goal.Stop, s.findings.Estimates)
	if s.signs = newSignRule(goal.Confidence, points*len(targets)); s.Plan.FixedBlocks > 0 {
		return
	}
	stoppedBy, forecast := s.signs.judge(targets, float64(rung.GetBlocks()))
	s.verdict.Forecast = min(s.verdict.Forecast, max(forecast, float64(s.Plan.TrustedBlocks)))
	if stoppedBy != "" && rung.GetBlocks() >= max(1, s.Plan.TrustedBlocks) {
		s.verdict.StoppedBy = stoppedBy
	}
}

// Stopped tells whether a rung has met the stop rule.
func (s *Stage) Stopped() bool { return s.verdict.StoppedBy != "" }

// Horizon is how many blocks are worth issuing, or 0 once the stage has stopped.
func (s *Stage) Horizon() uint64 {
	top := s.Top().GetBlocks()
	switch {
	case s.Stopped():
		return 0
	case s.Plan.FixedBlocks > 0:
		return s.Plan.FixedBlocks
	}
	return ladder.AtLeast(max(top+1, uint64(min(s.verdict.Forecast, float64(maxLead*max(top, s.Plan.TrustedBlocks, 1))))))
}

// Forecast is the number of blocks at which the stage will probably stop.
func (s *Stage) Forecast() float64 {
	if s.Plan.FixedBlocks > 0 {
		return float64(s.Plan.FixedBlocks)
	}
	return float64(ladder.AtLeast(max(s.Top().GetBlocks()+1, uint64(s.verdict.Forecast))))
}

func (s *Stage) progress() float64 { return min(0.999, float64(s.Record.Blocks)/s.Forecast()) }
