package engine

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/mehler-mc/mehler/internal/jobtest"
	"github.com/mehler-mc/mehler/internal/store"
	"github.com/mehler-mc/mehler/internal/worker"
	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// fillingDisk is a real folder on which heads can be made to fail.
type fillingDisk struct {
	store.Files
	full *atomic.Bool
}

func (d fillingDisk) Swap(ctx context.Context, id string, expected store.Revision, head []byte, drop []store.Hash) (store.Revision, error) {
	if d.full.Load() {
		return 0, syscall.ENOSPC
	}
	return d.Files.Swap(ctx, id, expected, head, drop)
}

func TestResultWaitsForRoomOnTheDisk(t *testing.T) {
	const text = "dim: 30\nset: {cube: {measure: 0.5}}\nnoise_stability: {rho: 0.5}"
	ctx, disk, j := t.Context(), fillingDisk{store.Files(t.TempDir()), new(atomic.Bool)}, jobtest.Job(t, text)
	e := New(disk, Options{Log: slog.New(slog.DiscardHandler)})
	defer e.Close()
	_, err := e.Submit(ctx, j)
	jobtest.Must(t, err)
	disk.full.Store(true)
	w := worker.New("only", 1, 1<<30)
	go func() { _ = w.Serve(ctx, e.Join(w.Info)) }()

	var last *pb.Result
	jobtest.Must(t, e.Watch(ctx, j.ID, nil, func(r *pb.Result) error {
		if last = r; disk.full.Load() && r.Digest != "" {
			t.Error("a result was given before it was stored")
		}
		if strings.Contains(r.Status.Message, syscall.ENOSPC.Error()) && e.Stats().UnsavedJobs == 1 {
			disk.full.Store(false)
		}
		return nil
	}))
	if want := jobtest.Run(t, text).Digest; last.Digest != want {
		t.Errorf("the digest is %q, not %q", last.Digest, want)
	}
}

func TestJobThatEndsAsItIsReadIsNotInterrupted(t *testing.T) {
	ctx, files, j := t.Context(), store.Files(t.TempDir()), jobtest.Job(t, "dim: 3\nset: {ball: {radius: 1}}\nnoise_stability: {rho: 0.5}")
	owner := New(files, Options{Log: slog.New(slog.DiscardHandler)})
	defer owner.Close()
	_, err := owner.Submit(ctx, j)
	jobtest.Must(t, err)
	reader := New(files, Options{Held: func(id string) bool {
		jobtest.Must(t, owner.Control(ctx, id, pb.Action_ACTION_CANCEL))
		return files.Held(id)
	}})
	defer reader.Close()
	if statuses, err := reader.List(ctx); err != nil || statuses[0].State == pb.State_STATE_INTERRUPTED {
		t.Error(statuses, err)
	}
}
