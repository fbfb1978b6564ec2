package etcdstore

import (
	"context"
	"errors"
	"fmt"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

// leaseSeconds is how long a dead or frozen coordinator keeps the jobs.
const leaseSeconds = 5

// ErrLeaseLost ends a candidacy.
var ErrLeaseLost = errors.New("the lease in etcd has ended")

// Candidate is a coordinator's place in the queue to be active. It lasts as long as its lease.
type Candidate struct {
	// Alive ends with the lease.
	Alive context.Context

	end     context.CancelCauseFunc
	client  *clientv3.Client
	prefix  string
	session *concurrency.Session
}

// Stand takes a lease. The context bounds only this call.
func Stand(ctx context.Context, client *clientv3.Client, prefix string) (*Candidate, error) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	lease, err := client.Grant(ctx, leaseSeconds)
	if err != nil {
		return nil, classify(err)
	}
	session, err := concurrency.NewSession(client, concurrency.WithLease(lease.ID))
	if err != nil {
		return nil, classify(err)
	}
	c := &Candidate{client: client, prefix: prefix, session: session}
	c.Alive, c.end = context.WithCancelCause(context.Background())
	go func() {
		<-session.Done()
		c.end(ErrLeaseLost)
	}()
	return c, nil
}

// Win waits until every earlier candidate is gone.
func (c *Candidate) Win(ctx context.Context, address string) (*Store, error) {
	election, won := concurrency.NewElection(c.session, c.prefix+"coordinators"), make(chan error, 1)
	// Cancelling a campaign makes it resign, which waits for as long as etcd is down. So it runs apart.
	go func() { won <- election.Campaign(clientv3.WithRequireLeader(c.Alive), address) }()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-c.Alive.Done():
		return nil, context.Cause(c.Alive)
	case err := <-won:
		if err != nil {
			return nil, fmt.Errorf("campaigning: %w", classify(err))
		}
	}
	s := &Store{
		client: c.client, prefix: c.prefix, term: c.Alive, fenced: func() { c.end(ErrLeaseLost) },
		fence: clientv3.Compare(clientv3.CreateRevision(election.Key()), "=", election.Rev()),
	}
	// A campaign can end in success after its lease has expired.
	_, err := s.write(ctx, nil)
	return s, err
}

// Withdraw gives up the lease, so that a standby need not wait for it to expire.
func (c *Candidate) Withdraw() {
	c.session.Orphan()
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, _ = c.client.Revoke(ctx, c.session.Lease())
}

// Coordinators returns the addresses of the live coordinators, the active one first.
func Coordinators(ctx context.Context, client *clientv3.Client, prefix string) (addresses []string, err error) {
	s := &Store{client: client}
	response, err := s.get(ctx, prefix+"coordinators/", clientv3.WithPrefix(), clientv3.WithSort(clientv3.SortByCreateRevision, clientv3.SortAscend))
	if err != nil {
		return nil, err
	}
	for _, kv := range response.Kvs {
		addresses = append(addresses, string(kv.Value))
	}
	return addresses, nil
}
