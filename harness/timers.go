package harness

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"steward/store/record"
)

const (
	// maxFiring is how many timers fire side by side.
	maxFiring = 32
	// refireAfter is the pause before a timer whose source failed fires again.
	refireAfter = time.Minute
	// maxNap bounds how late a timer can be when the clock jumps or the machine has been suspended.
	maxNap = time.Minute
)

// SetTimer sets the timer of a kind and key, or clears it if due is zero. It survives restarts.
func (tx *Tx) SetTimer(kind record.Kind, key int64, due time.Time) error {
	tx.After(tx.h.checkTimers)
	return tx.SaveTimer(kind, key, due)
}

func (h *Harness) checkTimers() {
	select {
	case h.timerSet <- struct{}{}:
	default:
	}
}

type timerName struct {
	kind record.Kind
	key  int64
}

// firing is a call of a source's Fire.
type firing struct {
	sequence int64 // of its timer
	cancel   context.CancelFunc
}

// cancelOutdated ends the firings whose timers have been set or cleared since, as nothing can come of them.
func (h *Harness) cancelOutdated(underWay map[timerName]firing) {
	for name, f := range underWay {
		if t, err := h.store.Timer(name.kind, name.key); err == nil && t.Sequence != f.sequence {
			f.cancel()
		}
	}
}

// serveTimers fires timers as they come due, until ctx ends.
func (h *Harness) serveTimers(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	underWay := map[timerName]firing{}
	fired := make(chan timerName, maxFiring)
	for {
		var alarm <-chan time.Time
		timers, err := h.store.NextTimers(maxFiring + 1)
		if err != nil {
			zerolog.Ctx(ctx).Error().Err(err).Msg("Cannot read the timers; trying again")
			alarm = time.After(storeRetry)
		}
		for _, t := range timers {
			if wait := time.Until(t.Due); wait > 0 {
				alarm = time.After(min(wait, maxNap))
				break
			}
			if name := (timerName{t.Kind, t.Key}); underWay[name].cancel == nil && len(underWay) < maxFiring {
				ctx, cancel := context.WithCancel(ctx)
				underWay[name] = firing{t.Sequence, cancel}
				running.Go(func() { h.fire(ctx, t); cancel(); fired <- name })
			}
		}
		select {
		case <-alarm:
		case <-h.timerSet:
			h.cancelOutdated(underWay)
		case name := <-fired:
			delete(underWay, name)
		case <-ctx.Done():
			return
		}
	}
}

func (h *Harness) fire(ctx context.Context, t record.Timer) {
	commit, err := h.fireSource(ctx, t)
	if ctx.Err() != nil {
		return // it is outdated, or fires again after the restart
	}
	if err != nil {
		zerolog.Ctx(ctx).Error().Err(err).Str("kind", string(t.Kind)).Int64("key", t.Key).Msg("A timer has failed; it will fire again")
		commit = func(tx *Tx) error { return tx.SetTimer(t.Kind, t.Key, tx.Now.Add(refireAfter)) }
	}
	h.insist(ctx, func(tx *Tx) error {
		if current, err := tx.SpendTimer(t); err != nil || !current {
			return err
		}
		return commit(tx)
	})
}

func (h *Harness) fireSource(ctx context.Context, t record.Timer) (func(*Tx) error, error) {
	source, ok := h.features().sources[t.Kind]
	if !ok {
		return nil, fmt.Errorf("no feature serves timers of kind %q", t.Kind)
	}
	return source.Fire(ctx, t)
}
