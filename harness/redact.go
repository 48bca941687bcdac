package harness

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"steward/harness/core"
	"steward/harness/snip"
	"steward/store"
	"steward/store/record"
)

// purgeKind is the timers that remove what erased text has left in the database's files.
// Each empties the log. Its key is the room whose search index it purges first, or zero for none.
const purgeKind record.Kind = "purge"

// purgeAfter lets one purge serve a run of redactions.
const purgeAfter = time.Second

// Redact removes a message's text and files from every row that holds them. If the message waits, it is withdrawn
// without a word. If it is being answered, that is cancelled. A goal that it set is stopped. The bot's own has no sender.
func (tx *Tx) Redact(room record.RoomKey, event record.EventID, sender record.UserID) error {
	tasks, err := tx.TasksFrom(room, event)
	if err != nil {
		return err
	}
	versions, err := tx.Versions(room, event)
	if err != nil {
		return err
	}
	traces, err := tx.EraseMessage(room, event)
	if err != nil {
		return err
	}
	recollections, err := tx.eraseRecollections(room, sender, versions)
	if err != nil {
		return err
	}
	traces = append(traces, recollections...)
	for _, task := range tasks {
		excerpts, err := tx.eraseExcerpts(task)
		if err != nil {
			return err
		}
		traces = append(traces, excerpts...)
	}
	for _, trace := range traces {
		if err := notify(tx, trace, func(f Feature) Hook[store.Trace] { return f.Erased }); err != nil {
			return err
		}
	}
	for _, task := range tasks {
		if err := tx.withdraw(task); err != nil {
			return err
		}
	}
	if len(traces) == 0 {
		room = 0
	}
	return tx.SetTimer(purgeKind, int64(room), tx.Now.Add(purgeAfter))
}

// eraseRecollections drops the results of searches that hold a part of a message, and the recent talk that has its sender in it.
func (tx *Tx) eraseRecollections(room record.RoomKey, sender record.UserID, versions []string) (traces []store.Trace, _ error) {
	results, err := tx.Recollections(room)
	for _, result := range results {
		recent := strings.Contains(result, recentHeading) && strings.Contains(result, `from "`+speakerName(sender))
		if recent || slices.ContainsFunc(versions, func(text string) bool { return overlaps(result, text) }) {
			more, err := tx.EraseRecollection(room, result)
			if err != nil {
				return nil, err
			}
			traces = append(traces, more...)
		}
	}
	return traces, err
}

// overlaps reports whether a result holds all of a short text, or a stretch of a longer one.
func overlaps(result, text string) bool {
	const stretch = 24 // bytes
	text = snip.Line(text)
	for start := 0; start == 0 || start+stretch <= len(text); start += stretch / 2 {
		if strings.Contains(result, text[start:min(start+stretch, len(text))]) {
			return true
		}
	}
	return false
}

// eraseExcerpts relies on how the harness and its features repeat a request: as its task's title, in quotation marks.
func (tx *Tx) eraseExcerpts(task record.Task) (traces []store.Trace, err error) {
	forms := [][2]string{{strconv.Quote(task.Title), strconv.Quote(record.Erased)}, {Quote(task.Title), Quote(record.Erased)}}
	if task.Goal {
		prompt, err := tx.FirstPrompt(task)
		if err != nil {
			return nil, err
		}
		if prompt != "" {
			forms = append(forms, [2]string{prompt, record.Erased}, [2]string{strconv.Quote(snip.Excerpt(prompt)), strconv.Quote(record.Erased)})
		}
	}
	for _, form := range forms {
		more, err := tx.EraseExcerpt(task, form[0], form[1])
		if err != nil {
			return nil, err
		}
		traces = append(traces, more...)
	}
	return traces, nil
}

func (tx *Tx) withdraw(task record.Task) error {
	if task.Goal {
		return tx.StopTask(task.ID)
	}
	id, err := tx.ConversationAt(task.Place)
	if err == nil {
		_, err = tx.decide(id, core.Withdraw{Event: task.Event})
	}
	return err
}

func (h *Harness) purging() Feature {
	return Feature{Sources: map[record.Kind]Source{purgeKind: h.purge}}
}

func (h *Harness) purge(ctx context.Context, timer record.Timer) (func(*Tx) error, error) {
	var err error
	if timer.Key != 0 {
		err = h.store.PurgeIndex(ctx, record.RoomKey(timer.Key))
	}
	return func(*Tx) error { return nil }, cmp.Or(err, h.store.PurgeLog())
}
