// Package mailbox is a queue that can be written under a lock, since Put never waits for the reader.
// What bounds it is the protocol: a worker has only a few tasks at a time.
package mailbox

import "sync"

// Box is a first-in, first-out queue.
type Box[T any] struct {
	ready  *sync.Cond
	items  []T
	closed bool
}

// New returns an empty box.
func New[T any]() *Box[T] { return &Box[T]{ready: sync.NewCond(&sync.Mutex{})} }

// Put adds an item, unless the box is closed.
func (b *Box[T]) Put(item T) {
	b.ready.L.Lock()
	defer b.ready.L.Unlock()
	if !b.closed {
		b.items = append(b.items, item)
		b.ready.Signal()
	}
}

// Take waits for the next item. It returns false once the box is closed and empty.
func (b *Box[T]) Take() (item T, ok bool) {
	b.ready.L.Lock()
	defer b.ready.L.Unlock()
	for len(b.items) == 0 {
		if b.closed {
			return item, false
		}
		b.ready.Wait()
	}
	item, b.items[0], b.items = b.items[0], item, b.items[1:]
	return item, true
}

// Close lets Take finish.
func (b *Box[T]) Close() {
	b.ready.L.Lock()
	defer b.ready.L.Unlock()
	b.closed = true
	b.ready.Broadcast()
}
