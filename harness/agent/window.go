package agent

import (
	"slices"

	"steward/harness/model"
	"steward/store/record"
)

const bytesPerToken = 4

// window is the part of a context that a request holds.
type window struct {
	entries   []record.Entry
	open      []record.TurnID
	leftOut   []record.EntryID
	suspected bool // dropSuspects has been called before
}

func size(e record.Entry) int {
	n := len(e.Text)
	for _, call := range e.Calls {
		n += len(call.Name) + len(call.Arguments)
	}
	return n/bytesPerToken + 1 + e.Images.Shown()*model.ImageTokens
}

// Tokens is a rough count.
func Tokens(entries []record.Entry) int {
	n := 0
	for _, e := range entries {
		n += size(e)
	}
	return n
}

// shrink aims for a size of goal tokens. It leaves out the oldest turns that have ended, and then the oldest steps of
// open ones. What open turns were asked, and the newest step, always stay. It reports whether anything was left out.
func (w *window) shrink(goal int) bool {
	excess := Tokens(w.entries) - goal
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
	dropStep := false
	return w.drop(func(i int, e record.Entry) bool {
		if e.Role == record.RoleAssistant {
			dropStep = excess > 0 && i != newestReply
		}
		if dropStep && e.Role != record.RoleUser && !dropTurn[e.Turn] {
			excess -= size(e)
			return true
		}
		return dropTurn[e.Turn]
	})
}

// dropLargestResult is the last resort, for a step whose results alone do not fit.
func (w *window) dropLargestResult() bool {
	largest := record.Entry{}
	for _, e := range w.entries {
		if e.Role == record.RoleTool && size(e) > size(largest) {
			largest = e
		}
	}
	return w.drop(func(_ int, e record.Entry) bool { return e.ID == largest.ID })
}

// dropSuspects leaves out the ended turns that a provider may be rejecting: first those since the last request that
// it took, and then all.
func (w *window) dropSuspects() bool {
	suspects := map[record.TurnID]bool{}
	for _, e := range slices.Backward(w.entries) {
		suspects[e.Turn] = !slices.Contains(w.open, e.Turn)
		if e.Role == record.RoleAssistant && suspects[e.Turn] && !w.suspected {
			break
		}
	}
	w.suspected = true
	return w.drop(func(_ int, e record.Entry) bool { return suspects[e.Turn] })
}

// drop leaves out the entries that match, and reports whether there were any.
func (w *window) drop(match func(int, record.Entry) bool) bool {
	var kept []record.Entry
	for i, e := range w.entries {
		if match(i, e) {
			w.leftOut = append(w.leftOut, e.ID)
		} else {
			kept = append(kept, e)
		}
	}
	shrunk := len(kept) < len(w.entries)
	w.entries = kept
	return shrunk
}
