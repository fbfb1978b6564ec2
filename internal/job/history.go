package job

import (
	"context"
	"slices"

	"github.com/mehler-mc/mehler/internal/estimators/method"
	"github.com/mehler-mc/mehler/internal/store"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Trace is one estimate at each rung.
type Trace struct {
	// At includes the swept fields.
	At    []*pb.Coordinate
	Exact *float64
	Steps []Step
}

// Step is an estimate at one rung.
type Step struct {
	Samples         uint64
	Value, StdError float64
}

// Spread picks at most some items, evenly from the first to the last.
func Spread[T any](items []T, most int) []T {
	if len(items) <= most {
		return items
	}
	picked := make([]T, most)
	for i := range picked {
		picked[i] = items[i*(len(items)-1)/max(1, most-1)]
	}
	return picked
}

// History follows the estimates of one name up the rungs of an exported record. It returns at most some of them.
func History(ctx context.Context, archive []byte, name string, most int) (traces []Trace, err error) {
	record, head, err := store.OpenArchive(nil, archive)
	if err != nil {
		return nil, err
	}
	j, err := Load(ctx, record, head)
	if err != nil {
		return nil, err
	}
	p, err := Pursue(ctx, j, head.Goals[0], record, head)
	if err != nil {
		return nil, err
	}
	begun := slices.DeleteFunc(slices.Clone(p.points), func(pt *point) bool { return len(pt.record.Stages) == 0 })
	for _, pt := range Spread(begun, most) {
		stage, err := p.lastStage(ctx, pt)
		if stage != nil {
			err = method.Guard(func() error {
				found, err := stage.traces(ctx, pt.At, name, most)
				traces = append(traces, found...)
				return err
			})
		}
		if err != nil {
			return nil, err
		}
	}
	return Spread(traces, most), nil
}

// lastStage returns the stage that gives a point's estimates, or nil if the record stops short of it.
func (p *Pursuit) lastStage(ctx context.Context, pt *point) (*Stage, error) {
	for len(pt.earlier) < len(pt.record.Stages) {
		if err := p.openStage(ctx, pt); err != nil {
			return nil, err
		}
		if !pt.stage.Plan.Preliminary {
			return pt.stage, nil
		}
		if !pt.stage.Stopped() {
			break
		}
		p.closeStage(pt)
	}
	return nil, nil
}

// traces covers the rungs that the stop rule has read. An estimate may be absent from the early ones.
func (s *Stage) traces(ctx context.Context, point []*pb.Coordinate, name string, most int) ([]Trace, error) {
	s.report()
	var traces []Trace
	for _, e := range s.findings.Estimates {
		if e.Name == name {
			traces = append(traces, Trace{At: slices.Concat(point, e.At), Exact: e.Exact})
		}
	}
	traces = Spread(traces, most)
	for _, blob := range s.Record.Ladder {
		part := &pb.Ladder{}
		if err := s.pursuit.record.Load(ctx, blob, part); err != nil {
			return nil, err
		}
		for _, rung := range part.Rungs {
			if rung.Blocks > s.read.GetBlocks() {
				return traces, s.err
			}
			findings, err := s.reporter(rung.Tally)
			if err != nil {
				return nil, err
			}
			for _, e := range findings.Estimates {
				for i, trace := range traces {
					if e.Name == name && slices.EqualFunc(e.At, trace.At[len(point):], sameValue) {
						traces[i].Steps = append(traces[i].Steps, Step{rung.Blocks * s.Plan.SamplesPerBlock, e.Value, e.StdError()})
					}
				}
			}
		}
	}
	return traces, s.err
}

func sameValue(a, b *pb.Coordinate) bool {
	return a.GetNumber() == b.GetNumber() && a.GetText() == b.GetText()
}
