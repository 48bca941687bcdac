package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"steward/harness"
	"steward/store"
	"steward/store/record"
)

const (
	// grace is how long an experiment may go on after the window's end.
	grace = 15 * time.Minute
	// maxAttempts bounds the tries of one phase, which lie retryAfter apart.
	maxAttempts = 3
	retryAfter  = 30 * time.Second
)

type commit = func(*harness.Tx) error

// hopeless is an error that another attempt would only repeat.
type hopeless struct{ error }

// enter stores a night in a phase. Setting its timer ends the slow work of the phase before.
func enter(tx *harness.Tx, n store.Night, phase store.Phase) (err error) {
	n.Phase, n.Attempts = phase, 0
	if n.Tokens, err = tx.NightTokens(n); err != nil {
		return err
	}
	if n.ID, err = tx.SaveNight(n); err != nil {
		return err
	}
	due := tx.Now
	switch {
	case phase == store.Working || phase == store.Reported:
		due = time.Time{}
	case phase == store.Resting && !n.Manual && !n.Stopped:
		due = n.End
	}
	return cmp.Or(tx.SetTimer(phaseTimer, n.ID, due), tx.SetTimer(closingTimer, n.ID, closing(n)))
}

// then is the commit that enters a phase.
func then(n store.Night, phase store.Phase) commit {
	return func(tx *harness.Tx) error { return enter(tx, n, phase) }
}

// closing returns when a night's phase is cut short, or zero if it never is.
func closing(n store.Night) time.Time {
	switch n.Phase {
	case store.Queued, store.Preparing, store.Copying, store.Waiting:
		return n.End
	case store.Working, store.Judging, store.Regating:
		return n.End.Add(grace)
	default:
		return time.Time{}
	}
}

func overdue(n store.Night, now time.Time) bool {
	return !closing(n).IsZero() && !now.Before(closing(n))
}

// atWork reports whether a night uses the vault, or waits to.
func atWork(n store.Night) bool {
	return n.Phase != store.Resting && n.Phase != store.Reporting && n.Phase != store.Reported
}

func fireClosing(_ context.Context, timer record.Timer) (commit, error) {
	return func(tx *harness.Tx) error {
		n, err := tx.Night(timer.Key)
		if err != nil {
			return err
		}
		return timeUp(tx, n)
	}, nil
}

func timeUp(tx *harness.Tx, n store.Night) error {
	settings, err := tx.Settings()
	switch waits := n.Phase == store.Queued || n.Phase == store.Waiting; {
	case err != nil:
		return err
	case n.Phase == store.Regating:
		n.Publication.Note = "the base has moved, and no time was left to gate again"
		return enter(tx, n, store.Tidying)
	case settings.OverBudget && (waits || n.Phase == store.Working):
		return finish(tx, n, "the time was up while `budget.background` was used up")
	case n.Phase == store.Working || n.Phase == store.Judging:
		return finish(tx, n, "the time was up, and so were the last turn's 15 minutes of grace")
	case waits:
		return finish(tx, n, "the time was up before other work had ended")
	default:
		return finish(tx, n, "the time was up")
	}
}

// finish ends a night's experiments, in whatever phase they are.
func finish(tx *harness.Tx, n store.Night, why string) error {
	n.Ending = why
	if n.Experiment != 0 {
		e, err := tx.Experiment(n.Experiment)
		if err != nil {
			return err
		}
		if e.Verdict, e.Reason = store.Inconclusive, "the night ended before its change was taken"; !n.Evaluated {
			e.Verdict = store.SelfReported
		}
		if _, err := tx.SaveExperiment(e); err != nil {
			return err
		}
		n.Experiment = 0
	}
	following := store.Publishing
	if n.Phase == store.Queued { // what is in the vault may be another night's
		following = store.Resting
	} else if n.Stopped {
		following = store.Tidying
	}
	if err := enter(tx, n, following); err != nil || n.Phase != store.Working {
		return err
	}
	return tx.StopTask(n.Task)
}

// stopAll stops the nights that are at work, and reports whether there was one.
func stopAll(tx *harness.Tx, why string) (bool, error) {
	nights, err := tx.OpenNights()
	nights = slices.DeleteFunc(nights, func(n store.Night) bool { return !atWork(n) || n.Phase == store.Tidying })
	for _, n := range nights {
		if n.Stopped = true; n.Phase == store.Publishing {
			n.Publication.Note = "it was stopped while it published, so look at the forge for what got through"
		}
		if err := finish(tx, n, why); err != nil {
			return false, err
		}
	}
	return len(nights) > 0, err
}

// resume ends the nights that cannot go on after a start or a reload.
func (s *shift) resume(tx *harness.Tx) error {
	nights, err := tx.OpenNights()
	if slices.ContainsFunc(nights, func(n store.Night) bool { return atWork(n) && (n.Repo != s.Repo || n.Evaluated != s.evaluated()) }) {
		_, err = stopAll(tx, "`night.repo` or `night.evaluator` was changed")
		return err
	}
	for _, n := range nights {
		usesCopies := slices.Contains([]store.Phase{store.Copying, store.Waiting, store.Working, store.Judging}, n.Phase)
		if usesCopies && !s.vault.Ready() {
			err = cmp.Or(err, finish(tx, n, "its copies are gone, as they are after a backup is restored"))
		}
	}
	return err
}

func (s *shift) firePhase(ctx context.Context, timer record.Timer) (commit, error) {
	n, err := s.harness.Store().Night(timer.Key)
	if err != nil {
		return nil, err
	}
	if overdue(n, time.Now()) {
		return fireClosing(ctx, timer)
	}
	done, failure := s.work(ctx, n)
	if failure == nil || ctx.Err() != nil {
		return done, failure
	}
	s.Log.Warn().Int64("night", n.ID).Str("phase", string(n.Phase)).Msg("A phase of the night has failed; if it does so for good, the report says why")
	return func(tx *harness.Tx) error { return retry(tx, n, failure) }, nil
}

// work does the slow part of a phase. Every change to a night sets its timer, so n is still current at the commit.
func (s *shift) work(ctx context.Context, n store.Night) (commit, error) {
	switch n.Phase {
	case store.Queued:
		return whenQuiet(n, then(n, store.Preparing)), nil
	case store.Preparing:
		return s.prepare(ctx, n)
	case store.Copying:
		_, err := s.vault.Copy(ctx, copyName, n.Head)
		return then(n, store.Waiting), err
	case store.Waiting:
		prompt, err := s.prompt(n)
		return whenQuiet(n, func(tx *harness.Tx) error { return beginTurn(tx, n, prompt) }), err
	case store.Judging:
		return s.judge(ctx, n)
	case store.Publishing:
		return s.publish(ctx, n)
	case store.Regating:
		return s.regate(ctx, n)
	case store.Tidying:
		return func(tx *harness.Tx) error { return rest(tx, n) }, s.tidy(ctx, n)
	case store.Resting:
		return then(n, store.Reporting), nil
	case store.Reporting:
		return s.report(ctx, n)
	default:
		return nil, fmt.Errorf("the phase %q has no slow work", n.Phase)
	}
}

// retry has a phase that failed tried again, or goes on without it.
func retry(tx *harness.Tx, n store.Night, failure error) error {
	if _, final := errors.AsType[hopeless](failure); !final && n.Attempts+1 < maxAttempts {
		n.Attempts++
		_, err := tx.SaveNight(n)
		return cmp.Or(err, tx.SetTimer(phaseTimer, n.ID, tx.Now.Add(retryAfter)))
	}
	cause := inline(tx.Options.Secrets.Mask(failure.Error()))
	switch n.Phase {
	case store.Publishing, store.Regating:
		n.Publication.Note = string(n.Phase) + " failed: " + cause
		return enter(tx, n, store.Tidying)
	case store.Tidying:
		n.Warning = "its copies could not be removed: " + cause
		return rest(tx, n)
	case store.Reporting:
		return cmp.Or(tellHome(tx, n, cause), enter(tx, n, store.Reported))
	default:
		n.Failed = true
		return finish(tx, n, string(n.Phase)+" failed: "+cause)
	}
}

// rest leaves the vault to the next night.
func rest(tx *harness.Tx, n store.Night) error {
	return cmp.Or(enter(tx, n, store.Resting), wake(tx))
}

// whenQuiet goes on unless there is other work, an older night's included. Then wake has the phase fire again.
func whenQuiet(n store.Night, goOn commit) commit {
	return func(tx *harness.Tx) error {
		if overdue(n, tx.Now) {
			return finish(tx, n, "the time was up")
		}
		nights, err := tx.OpenNights()
		if err != nil || slices.ContainsFunc(nights, func(other store.Night) bool { return other.ID < n.ID && atWork(other) }) {
			return err
		}
		if busy, err := tx.Busy(); err != nil || busy {
			return err
		}
		return goOn(tx)
	}
}

// wake has waiting nights look again. It runs with every answer, and by day costs one read of an empty index.
func wake(tx *harness.Tx) error {
	waiting, err := tx.WaitingNights()
	if err != nil || len(waiting) == 0 {
		return err
	}
	if busy, err := tx.Busy(); err != nil || busy {
		return err
	}
	for _, id := range waiting {
		if err := tx.SetTimer(phaseTimer, id, tx.Now); err != nil {
			return err
		}
	}
	return nil
}
