package bot

import (
	"context"
	"sync"
)

// latch is a condition that goroutines can wait for. The zero value is clear.
// It stands in for exsync.Event, whose waiters race with each other.
type latch struct {
	mu      sync.Mutex
	set     bool
	waiters chan struct{} // closed by Set; nil while nobody waits
}

func (l *latch) Set() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiters != nil {
		close(l.waiters)
	}
	l.set, l.waiters = true, nil
}

func (l *latch) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.set = false
}

// Wait returns nil once the latch is set, or the error of ctx.
func (l *latch) Wait(ctx context.Context) error {
	l.mu.Lock()
	if l.set {
		l.mu.Unlock()
		return nil
	}
	if l.waiters == nil {
		l.waiters = make(chan struct{})
	}
	waiters := l.waiters
	l.mu.Unlock()
	select {
	case <-waiters:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
