package sched

import (
	"cmp"
	"slices"
)

// In seconds of a worker's time.
const (
	// taskSeconds bounds both the work that a lost worker costs and how long a new job waits for its turn.
	taskSeconds = 0.5
	// probeSeconds is the length of a first task, before the worker's speed is known, and of the shortest.
	probeSeconds = 0.01
	// In a large cluster both grow with the number of workers, so that the messages stay within what one
	// coordinator can handle.
	taskSecondsPerWorker, probeSecondsPerWorker = 400e-6, 100e-6
	// Blocks longer than slowBlockSeconds are not queued behind others, where idle workers could not take them.
	slowBlockSeconds = 2
)

// A worker holds one task in reserve, to hide the round trip, and one more for a job whose turn has come.
const usualTasks, mostTasks = 2, 3

// feedAll goes round the workers, so that each has one task before any has two.
func (s *Scheduler) feedAll() {
	for fed := true; fed; {
		fed = false
		if !slices.ContainsFunc(s.jobs, func(j *job) bool { return slices.ContainsFunc(j.stages, (*Stage).hasWork) }) {
			return
		}
		for depth := range mostTasks + 1 {
			for _, w := range s.workers {
				if len(w.tasks) <= depth || depth == mostTasks {
					fed = s.feed(w) || fed
				}
			}
		}
	}
}

// feed gives a worker one task, if it has room for the stage whose turn it is.
func (s *Scheduler) feed(w *worker) bool {
	idleThreads := w.threads - min(w.threads, w.outstanding())
	if w.stalled() || idleThreads == 0 && len(w.tasks) >= mostTasks {
		return false
	}
	stage := s.nextStage(w)
	if stage == nil {
		return false
	}
	measured := stage.peer(w).blockSeconds
	blockSeconds := cmp.Or(measured, stage.plan.BlockSeconds)
	newcomer := !slices.ContainsFunc(w.tasks, func(t *task) bool { return t.stage.job == stage.job })
	if idleThreads == 0 && (blockSeconds > slowBlockSeconds || len(w.tasks) >= usualTasks && !newcomer) {
		return false
	}

	workers := float64(len(s.workers))
	blocksIn := func(seconds float64) uint64 { return w.threads * uint64(max(1, seconds/blockSeconds)) }
	// Tasks shrink toward the horizon, so that the workers finish together.
	start := stage.free[0].start
	share := (stage.horizon - start) / (2 * s.threads) * w.threads
	size := blocksIn(max(probeSeconds, probeSecondsPerWorker*workers))
	if stage.horizon/s.threads*w.threads < size { // a small stage is still spread out
		size = max(blocksIn(probeSeconds), stage.horizon/s.threads*w.threads)
	}
	switch {
	case blockSeconds > slowBlockSeconds:
		size = idleThreads
	case measured > 0:
		size = max(size, min(blocksIn(max(taskSeconds, taskSecondsPerWorker*workers)), share))
	}
	blocks := span{start, min(start+size, stage.free[0].end, stage.horizon)}

	j := stage.job
	s.fairClock = max(s.fairClock, j.fairTime)
	j.fairTime = s.fairClock + float64(blocks.size())*blockSeconds/j.priority
	s.issue(w, stage, blocks, nil)
	return true
}

// nextStage is start-time fair queueing between jobs, and first come within one. A job earns no credit while idle.
func (s *Scheduler) nextStage(w *worker) (next *Stage) {
	for _, j := range s.jobs {
		if next != nil && j.fairTime >= next.job.fairTime {
			continue
		}
		if i := slices.IndexFunc(j.stages, func(stage *Stage) bool { return stage.hasWork() && stage.openTo(w) }); i >= 0 {
			next = j.stages[i]
		}
	}
	return next
}
