package worker

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mehler-mc/mehler/internal/external"
	"github.com/mehler-mc/mehler/internal/ladder"
	"github.com/mehler-mc/mehler/internal/mailbox"
	"github.com/mehler-mc/mehler/internal/tally"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// batchTime is the longest that finished blocks wait before they are sent.
const batchTime = time.Second

// session is the state of one link. All threads take consecutive blocks of a task, so a worker sends as few
// partials with a hundred threads as with one.
type session struct {
	load   func(hash []byte) (*Prepared, error)
	busy   func(bool)
	outbox *mailbox.Box[*pb.Report]

	mu       sync.Mutex
	work     *sync.Cond
	cache    planCache
	tasks    []*task
	turn     uint64
	draining bool
}

type task struct {
	*pb.Task
	plan    *cachedPlan // nil while it waits for memory
	next    uint64
	open    *batch      // takes the next block
	running int         // blocks under way
	end     *pb.TaskEnd // set once it is to stop early
	release func()      // set while it keeps its plan's programs running
}

// lingerTime is how long a user's program outlasts its last task. The next task, even of another point, finds it
// running, and a block that hangs in it is cut short.
const lingerTime = 2 * time.Second

func (t *task) holdPrograms() {
	if programs := t.plan.prepared.programs; t.release == nil && len(programs) > 0 {
		t.release = programs.Hold()
	}
}

func (t *task) releasePrograms() {
	if t.release != nil {
		time.AfterFunc(lingerTime, t.release)
		t.release = nil
	}
}

// batch becomes a partial once it takes no more blocks and those that it has are finished.
type batch struct {
	partial *pb.Partial
	started time.Time
	running int
	failed  bool
}

func (s *session) obey(order *pb.Order) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if given := order.GetTask(); given != nil {
		t := &task{Task: given, next: given.GetBlocks().GetStart()}
		s.tasks = append(s.tasks, t)
		if given.MemoryBytes > s.cache.limit {
			s.stop(t, pb.TaskEnd_REASON_DECLINED, fmt.Sprintf("the plan needs %s of memory, and the limit is %s", humanize.IBytes(given.MemoryBytes), humanize.IBytes(s.cache.limit)))
		}
	} else if i := slices.IndexFunc(s.tasks, func(t *task) bool { return t.Id == order.GetCancelTask() }); i >= 0 {
		s.stop(s.tasks[i], pb.TaskEnd_REASON_DROPPED, "")
	} else {
		// The scheduler takes any answer to a cancellation as a sign of life.
		s.outbox.Put(&pb.Report{Kind: &pb.Report_TaskEnd{TaskEnd: &pb.TaskEnd{Task: order.GetCancelTask(), Reason: pb.TaskEnd_REASON_DROPPED}}})
	}
	s.claimPlans()
}

// claimPlans starts loading the plans that have room.
func (s *session) claimPlans() {
	for _, t := range s.tasks {
		if t.plan != nil {
			continue
		}
		var fresh bool
		if t.plan, fresh = s.cache.claim(t.Task); fresh {
			go s.fill(t.plan)
		}
	}
	s.busy(len(s.tasks) > 0 && !s.draining)
	s.work.Broadcast()
}

func (s *session) fill(plan *cachedPlan) {
	prepared, err := s.load([]byte(plan.hash))
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		plan.prepared = prepared
		s.work.Broadcast()
		return
	}
	reason := pb.TaskEnd_REASON_FAILED
	if errors.Is(err, errUnavailable) {
		reason = pb.TaskEnd_REASON_DROPPED
	} else if errors.Is(err, external.ErrNotAllowed) {
		reason = pb.TaskEnd_REASON_DECLINED
	}
	s.cache.drop(plan)
	for _, t := range slices.Clone(s.tasks) {
		if t.plan == plan {
			s.stop(t, reason, err.Error())
		}
	}
}

// stop lets a task's running blocks finish, and starts no more.
func (s *session) stop(t *task, reason pb.TaskEnd_Reason, cause string) {
	if t.end == nil {
		t.end = &pb.TaskEnd{Task: t.Id, Reason: reason, Cause: cause}
	}
	t.releasePrograms()
	s.seal(t)
	s.retireIfDone(t)
}

func (s *session) seal(t *task) {
	if b := t.open; b != nil {
		t.open = nil
		s.postIfFinished(b)
	}
}

func (s *session) postIfFinished(b *batch) {
	if b.running == 0 && !b.failed {
		s.outbox.Put(&pb.Report{Kind: &pb.Report_Partial{Partial: b.partial}})
	}
}

func (s *session) retireIfDone(t *task) {
	if t.running > 0 || t.end == nil && t.next < t.Blocks.End {
		return
	}
	s.tasks = slices.DeleteFunc(s.tasks, func(other *task) bool { return other == t })
	t.releasePrograms()
	if t.plan != nil {
		t.plan.tasks--
	}
	// When draining, the end of the link says as much, and the blocks are not issued to this worker again.
	if t.end != nil && !s.draining {
		s.outbox.Put(&pb.Report{Kind: &pb.Report_TaskEnd{TaskEnd: t.end}})
	}
	s.claimPlans()
}

// nextTask takes the plans in turn, so that a small job does not wait behind a large one.
func (s *session) nextTask() (next *task) {
	for _, t := range s.tasks {
		ready := t.end == nil && t.next < t.Blocks.End && t.plan != nil && t.plan.prepared != nil
		if ready && (next == nil || t.plan.lastTurn < next.plan.lastTurn) {
			next = t
		}
	}
	return next
}

func (s *session) runBlocks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.draining {
		t := s.nextTask()
		if t == nil {
			s.work.Wait()
			continue
		}
		block, prepared := t.next, t.plan.prepared
		t.holdPrograms()
		b := s.take(t)
		s.mu.Unlock()
		runtime.Gosched() // with every core busy, reports and orders would otherwise wait for pre-emption
		started := time.Now()
		result, err := prepared.Run(block, block+1)
		seconds := time.Since(started).Seconds()
		s.mu.Lock()
		s.finish(t, b, result, seconds, err)
	}
}

// take adds a task's next block to its open batch.
func (s *session) take(t *task) *batch {
	if t.open == nil {
		t.open = &batch{partial: &pb.Partial{Task: t.Id, Blocks: &pb.BlockRange{Start: t.next}}, started: time.Now()}
	}
	b := t.open
	s.turn++
	t.plan.lastTurn = s.turn
	t.next++
	t.running++
	b.running++
	b.partial.Blocks.End = t.next
	if t.next == t.Blocks.End || t.next == ladder.Above(b.partial.Blocks.Start) {
		s.seal(t)
	}
	return b
}

func (s *session) finish(t *task, b *batch, result *pb.Tally, seconds float64, err error) {
	t.running--
	b.running--
	b.partial.ThreadSeconds += seconds
	if err == nil {
		b.partial.Tally, err = tally.Merge(b.partial.Tally, result)
	}
	b.failed = b.failed || err != nil
	if b != t.open {
		s.postIfFinished(b)
	} else if time.Since(b.started) > batchTime {
		s.seal(t)
	}
	if err != nil {
		s.stop(t, pb.TaskEnd_REASON_FAILED, err.Error())
	} else {
		s.retireIfDone(t)
	}
}

func (s *session) drain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
	s.busy(false)
	for _, t := range s.tasks {
		t.releasePrograms()
		s.seal(t)
	}
	s.work.Broadcast()
}
