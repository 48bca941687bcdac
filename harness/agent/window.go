package agent

import (
	"slices"

	"steward/store/record"
)

const bytesPerToken = 4

// window is the part of a context that a request holds.
type window struct {
	entries []record.Entry
	open    []record.TurnID
	leftOut []record.EntryID
}

func size(e record.Entry) int {
	n := len(e.Text)
	for _, call := range e.Calls {
		n += len(call.Name) + len(call.Arguments)
	}
	return n/bytesPerToken + 1
}

// tokens is a rough count.
func tokens(entries []record.Entry) int {
	n := 0
	for _, e := range entries {
		n += size(e)
	}
	return n
}

// shrink aims for a size of goal tokens. It leaves out the oldest turns that have ended, and then the oldest steps of
// open ones. What open turns were asked, and the newest step, always stay. It reports whether anything was left out.
func (w *window) shrink(goal int) bool {
	excess := tokens(w.entries) - goal
	sizes := map[record.TurnID]int{}
	newestReply := 0
	for i, e := range w.entries {
		sizes[e.Turn] += size(e)
		if e.Role == record.RoleAssistant {
			newestReply = i
		}
	}
	dropTurn := map[record.TurnID]bool{}
	for _, e := range w.entries {
		if excess > 0 && !dropTurn[e.Turn] && !slices.Contains(w.open, e.Turn) {
			dropTurn[e.Turn] = true
			excess -= sizes[e.Turn]
		}
	}
	var kept []record.Entry
	dropStep := false
	for i, e := range w.entries {
		if e.Role == record.RoleAssistant {
			dropStep = excess > 0 && i != newestReply
		}
		switch {
		case dropTurn[e.Turn]:
		case dropStep && e.Role != record.RoleUser:
			excess -= size(e)
		default:
			kept = append(kept, e)
			continue
		}
		w.leftOut = append(w.leftOut, e.ID)
	}
	shrunk := len(kept) < len(w.entries)
	w.entries = kept
	return shrunk
}
