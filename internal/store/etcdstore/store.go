// Package etcdstore keeps records in etcd, for the one coordinator that holds the lease on them.
//
// Under its prefix it uses these keys:
//
//	coordinators/LEASE   a live coordinator's address; the oldest key is the active one's
//	head/ID              a job's head
//	blob/ID/HASH/NNNN    a part of a blob; part 0 is written last, and so marks it as whole
package etcdstore

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mehler-mc/mehler/internal/store"
)

const (
	callTime = 5 * time.Second
	// etcd allows a transaction 1.5 MiB and 128 operations.
	partBytes, maxOperations = 1 << 20, 100
	// Pages of values and of keys alone.
	valuesPerPage, partsPerPage, keysPerPage = 128, 8, 10_000
)

// Store is a store.Backend for one term as the active coordinator.
type Store struct {
	client *clientv3.Client
	prefix string
	// fence holds for as long as this term's key exists. No other coordinator is active until then.
	fence  clientv3.Cmp
	fenced func()
	// term ends with the lease. Writes then give up at once, rather than wait for an etcd that is down.
	term context.Context
}

func (s *Store) headKey(id string) string  { return s.prefix + "head/" + id }
func (s *Store) blobsKey(id string) string { return s.prefix + "blob/" + id + "/" }

func (s *Store) blobKey(id string, hash store.Hash) string {
	return s.blobsKey(id) + hex.EncodeToString(hash[:]) + "/"
}

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, rpctypes.ErrNoSpace) || errors.Is(err, rpctypes.ErrGRPCNoSpace):
		return errors.New("etcd has reached its space quota; delete jobs, or raise the quota")
	case errors.Is(err, rpctypes.ErrPermissionDenied):
		return fmt.Errorf("etcd: %w", err)
	}
	return fmt.Errorf("%w: etcd: %w", store.ErrUnavailable, err)
}

func (s *Store) get(ctx context.Context, key string, options ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	response, err := s.client.Get(ctx, key, options...)
	return response, classify(err)
}

// scan visits the keys under a prefix, page by page, all as of one revision.
func (s *Store) scan(ctx context.Context, prefix string, page int64, visit func(rest string, kv *mvccpb.KeyValue), options ...clientv3.OpOption) error {
	options = append(options, clientv3.WithRange(clientv3.GetPrefixRangeEnd(prefix)), clientv3.WithLimit(page))
	for from := prefix; ; {
		response, err := s.get(ctx, from, options...)
		if err != nil {
			return err
		}
		for _, kv := range response.Kvs {
			visit(strings.TrimPrefix(string(kv.Key), prefix), kv)
		}
		if !response.More {
			return nil
		}
		if from == prefix {
			options = append(options, clientv3.WithRev(response.Header.Revision))
		}
		from = string(response.Kvs[len(response.Kvs)-1].Key) + "\x00"
	}
}

// write applies the operations if the fence and the conditions hold.
func (s *Store) write(ctx context.Context, operations []clientv3.Op, conditions ...clientv3.Cmp) (store.Revision, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	defer context.AfterFunc(s.term, cancel)()
	response, err := s.client.Txn(ctx).If(s.fence).Then(clientv3.OpTxn(conditions, operations, nil)).Commit()
	switch {
	case err != nil && s.term.Err() != nil:
		return 0, store.ErrNotOwner
	case err != nil:
		return 0, classify(err)
	case !response.Succeeded:
		s.fenced()
		return 0, store.ErrNotOwner
	case !response.Responses[0].GetResponseTxn().Succeeded:
		return 0, store.ErrConflict
	}
	return store.Revision(response.Header.Revision), nil
}

// Heads implements store.Backend.
func (s *Store) Heads(ctx context.Context, visit func(id string, head []byte)) error {
	return s.scan(ctx, s.headKey(""), valuesPerPage, func(id string, kv *mvccpb.KeyValue) { visit(id, kv.Value) })
}

// Head implements store.Backend.
func (s *Store) Head(ctx context.Context, id string) ([]byte, store.Revision, error) {
	response, err := s.get(ctx, s.headKey(id))
	if err != nil {
		return nil, 0, err
	}
	if len(response.Kvs) == 0 {
		return nil, 0, store.ErrNotFound
	}
	return response.Kvs[0].Value, store.Revision(response.Kvs[0].ModRevision), nil
}

const firstPart = "0000"

// Blob implements store.Backend.
func (s *Store) Blob(ctx context.Context, id string, hash store.Hash) ([]byte, error) {
	var parts [][]byte
	whole := false
	err := s.scan(ctx, s.blobKey(id, hash), partsPerPage, func(part string, kv *mvccpb.KeyValue) {
		parts, whole = append(parts, kv.Value), whole || part == firstPart
	})
	if err == nil && !whole {
		err = store.ErrNotFound
	}
	return slices.Concat(parts...), err
}

// Hold implements store.Backend. The term's lease holds every job.
func (s *Store) Hold(string) (func(), error) { return func() {}, nil }

// Blobs implements store.Backend.
func (s *Store) Blobs(ctx context.Context, id string) (map[store.Hash]bool, error) {
	blobs := map[store.Hash]bool{}
	return blobs, s.scan(ctx, s.blobsKey(id), keysPerPage, func(rest string, _ *mvccpb.KeyValue) {
		name, part, _ := strings.Cut(rest, "/")
		if hash, _ := hex.DecodeString(name); len(hash) == len(store.Hash{}) {
			blobs[store.Hash(hash)] = blobs[store.Hash(hash)] || part == firstPart
		}
	}, clientv3.WithKeysOnly())
}

// PutBlobs implements store.Backend. Small blobs share a transaction.
func (s *Store) PutBlobs(ctx context.Context, id string, blobs map[store.Hash]store.Content) (err error) {
	var batch []clientv3.Op
	size := 0
	for hash, content := range blobs {
		for index, part := range firstLast(content) {
			if size+len(part) > partBytes || len(batch) == maxOperations {
				if _, err := s.write(ctx, batch); err != nil {
					return err
				}
				batch, size = nil, 0
			}
			batch, size = append(batch, clientv3.OpPut(fmt.Sprintf("%s%04d", s.blobKey(id, hash), index), part)), size+len(part)
		}
	}
	if len(batch) > 0 {
		_, err = s.write(ctx, batch)
	}
	return err
}

// firstLast cuts content into numbered parts, and yields part 0 after the others.
func firstLast(content store.Content) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		first, part, done := "", make([]byte, 0, min(content.Size, partBytes)), 0
		for data := range content.Parts {
			for len(data) > 0 {
				taken := copy(part[len(part):cap(part)], data)
				part, data, done = part[:len(part)+taken], data[taken:], done+taken
				if len(part) < partBytes && done < content.Size {
					continue
				}
				if index := (done - 1) / partBytes; index == 0 {
					first = string(part)
				} else if !yield(index, string(part)) {
					return
				}
				part = part[:0]
			}
		}
		yield(0, first)
	}
}

// Swap implements store.Backend.
func (s *Store) Swap(ctx context.Context, id string, expected store.Revision, head []byte, drop []store.Hash) (store.Revision, error) {
	operations := []clientv3.Op{clientv3.OpPut(s.headKey(id), string(head))}
	for _, hash := range drop {
		operations = append(operations, clientv3.OpDelete(s.blobKey(id, hash), clientv3.WithPrefix()))
	}
	return s.write(ctx, operations, clientv3.Compare(clientv3.ModRevision(s.headKey(id)), "=", int64(expected)))
}

// Delete implements store.Backend.
func (s *Store) Delete(ctx context.Context, id string) error {
	_, err := s.write(ctx, []clientv3.Op{clientv3.OpDelete(s.headKey(id)), clientv3.OpDelete(s.blobsKey(id), clientv3.WithPrefix())})
	return err
}

// DropOrphans deletes the blobs of jobs that have no head, which a coordinator leaves if it dies during a submission.
// Nothing else may be writing.
func (s *Store) DropOrphans(ctx context.Context) error {
	orphans := map[string]bool{}
	err := s.scan(ctx, s.prefix+"blob/", keysPerPage, func(rest string, _ *mvccpb.KeyValue) {
		id, _, _ := strings.Cut(rest, "/")
		orphans[id] = true
	}, clientv3.WithKeysOnly())
	if err == nil {
		err = s.scan(ctx, s.headKey(""), keysPerPage, func(id string, _ *mvccpb.KeyValue) { delete(orphans, id) }, clientv3.WithKeysOnly())
	}
	for id := range orphans {
		if err == nil {
			err = s.Delete(ctx, id)
		}
	}
	return err
}
