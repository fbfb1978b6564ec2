package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/mehler-mc/mehler/internal/job"
	"github.com/mehler-mc/mehler/internal/sched"
	"github.com/mehler-mc/mehler/internal/store"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

const (
	checkpointInterval = 2 * time.Second
	// A checkpoint that is slow to write waits this many times as long for the next.
	checkpointRest  = 10
	publishInterval = 100 * time.Millisecond
	// maxOpenPoints bounds the plans that one job keeps in memory.
	maxOpenPoints = 64
)

// sampling is a driver's work toward one goal.
type sampling struct {
	*driver
	pursuit   *job.Pursuit
	nextPoint int
	open      []*openStage

	pace             pace
	dirty            bool
	waiting, unsaved string
}

type openStage struct {
	point  int
	stage  *job.Stage
	handle *sched.Stage
}

// sample runs blocks until the head's first goal is met. However it ends, the work so far is packed into the head,
// and if the goal is not met it is committed too.
func (d *driver) sample(ctx context.Context) (*pb.Result, error) {
	pursuit, err := job.Pursue(ctx, d.job, d.head.Goals[0], d.record, d.head)
	if err != nil {
		return nil, err
	}
	s := &sampling{driver: d, pursuit: pursuit}
	err = s.loop(ctx)
	for _, o := range s.open {
		_, collectErr := s.collect(o)
		err = cmp.Or(err, collectErr)
		s.close(o)
	}
	result := s.pack()
	if err != nil && s.dirty && !errors.Is(err, store.ErrNotOwner) {
		_ = d.commit(ctx)
	}
	return result, err
}

func (s *sampling) loop(ctx context.Context) error {
	ticks := time.Tick(time.Second / 2)
	var publishAt time.Time
	checkpointAt := time.Now().Add(checkpointInterval)
	for {
		if err := s.step(ctx); err != nil || len(s.open) == 0 {
			return err
		}
		if now := time.Now(); s.dirty && now.After(checkpointAt) {
			s.pack()
			err := s.commit(ctx)
			if errors.Is(err, store.ErrNotOwner) {
				return err
			}
			s.dirty, s.unsaved, checkpointAt = false, "", now.Add(max(checkpointInterval, checkpointRest*time.Since(now)))
			if err != nil {
				s.dirty, s.unsaved, checkpointAt = true, unsaved(err), time.Now().Add(retryPause)
			}
		}
		if now := time.Now(); now.After(publishAt) {
			result := s.pursuit.Result()
			result.Status.SecondsLeft = s.pace.secondsLeft(now, result.Status)
			s.publish(result, cmp.Or(s.unsaved, s.waiting))
			publishAt = now.Add(max(publishInterval, checkpointRest*time.Since(now)))
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.wake:
		case <-ticks:
		}
	}
}

// step reads the new rungs, moves the horizons, and replaces the stages that have stopped.
func (s *sampling) step(ctx context.Context) error {
	s.waiting = ""
	for _, o := range slices.Clone(s.open) {
		progress, err := s.collect(o)
		if err != nil {
			return err
		}
		s.waiting = cmp.Or(s.waiting, progress.Waiting)
		s.engine.event(func() { s.engine.sched.SetHorizon(o.handle, o.stage.Horizon()) })
		if !o.stage.Stopped() {
			continue
		}
		// With the horizon at 0 no more blocks arrive, so this is the final word on the audits.
		if progress, err = s.collect(o); err != nil {
			return err
		}
		if !progress.Auditing {
			s.close(o)
			s.open = slices.DeleteFunc(s.open, func(other *openStage) bool { return other == o })
			if err := s.advance(ctx, o.point); err != nil {
				return err
			}
		}
	}
	for ; len(s.open) < maxOpenPoints && s.nextPoint < s.pursuit.Points(); s.nextPoint++ {
		if err := s.advance(ctx, s.nextPoint); err != nil {
			return err
		}
	}
	return nil
}

func (s *sampling) collect(o *openStage) (p sched.Progress, err error) {
	s.engine.event(func() { p = s.engine.sched.Collect(o.handle) })
	s.dirty = s.dirty || p.Blocks != o.stage.Record.Blocks
	o.stage.Add(p.Rungs, p.Open, p.Blocks, p.ActiveSeconds)
	if s.engine.AuditShare > 0 {
		for _, id := range p.Workers {
			s.pursuit.AddWorker(uint64(id))
		}
	}
	if p.Failure != "" {
		return p, errors.New(p.Failure)
	}
	if p.Declined != "" && s.engine.Held != nil { // no other worker will come
		return p, errors.New(p.Declined)
	}
	return p, s.pursuit.Judge(o.stage)
}

// advance gives the scheduler the stage that a point needs next, if any.
func (s *sampling) advance(ctx context.Context, point int) error {
	stage, err := s.pursuit.Advance(ctx, point)
	if stage == nil || err != nil {
		return err
	}
	e := s.engine
	e.event(func() {
		if e.plans[stage.PlanSHA256] == nil {
			e.plans[stage.PlanSHA256] = newOffer(stage.Plan)
		}
		e.plans[stage.PlanSHA256].stages++
		handle := e.sched.Open(sched.StageSpec{
			Job: sched.JobID(s.entry.id), Priority: s.head.Status.Priority, Plan: stage.Plan, PlanSHA256: stage.PlanSHA256[:],
			Top: stage.Top(), Open: stage.Record.Open, ActiveSeconds: stage.Record.ActiveSeconds,
		})
		e.sched.SetHorizon(handle, stage.Horizon())
		s.waiting = cmp.Or(s.waiting, e.sched.Collect(handle).Waiting)
		s.open = append(s.open, &openStage{point, stage, handle})
	})
	return nil
}

func (s *sampling) close(o *openStage) {
	e := s.engine
	e.event(func() {
		e.sched.Close(o.handle)
		if e.plans[o.stage.PlanSHA256].stages--; e.plans[o.stage.PlanSHA256].stages == 0 {
			delete(e.plans, o.stage.PlanSHA256)
		}
	})
}

// pack puts the work so far into the head.
func (s *sampling) pack() *pb.Result {
	result, status := s.pursuit.Result(), s.head.Status
	setFigures(status, result.Status)
	status.Suspect = status.Suspect || s.engine.anyRefused(s.pursuit.Workers())
	s.head.Checkpoint = s.pursuit.Checkpoint()
	s.head.Result = s.record.Pack(store.Encode(withoutStatus(result)), store.InlineBytes)
	return result
}
