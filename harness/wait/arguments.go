package wait

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"steward/harness/guard"
	"steward/harness/model"
	"steward/store"
)

const (
	minEvery      = time.Minute
	minProbeEvery = 5 * time.Second
	maxEvery      = 24 * time.Hour
	// maxText bounds the condition, the next step and the probe, in bytes.
	maxText = 4000
)

var spec = model.Tool{
	Name: "wait",
	Description: "Check condition in the background, then do next. every: 1m-24h. deadline: duration or RFC 3339, max 7d. " +
		"Prefer a probe (every from 5s): a shell command that exits 1 until met, then 0. Call again to renew.",
	Schema: json.RawMessage(`{"type":"object","properties":{"condition":{"type":"string"},"next":{"type":"string"},` +
		`"every":{"type":"string"},"deadline":{"type":"string"},"probe":{"type":"string"},"network":{"type":"boolean"},` +
		`"routine":{"type":"string","description":"status, if a check finds no change"}}}`),
}

// arguments are those of the wait tool. On a renewal, what is left out keeps its value.
type arguments struct {
	Condition string  `json:"condition"`
	Next      string  `json:"next"`
	Every     string  `json:"every"`
	Deadline  string  `json:"deadline"`
	Probe     *string `json:"probe"` // empty removes it
	Network   *bool   `json:"network"`
	Routine   string  `json:"routine"`
}

// apply returns a wait, which may be a new one, as the arguments change it. The error is for the model.
func (a arguments) apply(w store.Wait, now time.Time) (_ store.Wait, err error) {
	w.Condition, w.Next = cmp.Or(strings.TrimSpace(a.Condition), w.Condition), cmp.Or(strings.TrimSpace(a.Next), w.Next)
	if w.ID == 0 && (w.Condition == "" || w.Next == "" || a.Every == "" || a.Deadline == "") {
		return w, errors.New("this task has no wait yet, so give condition, next, every and deadline")
	}
	if w.Probe, err = a.probe(w.Probe); err != nil {
		return w, err
	}
	if max(len(w.Condition), len(w.Next), len(w.Probe.Command)) > maxText {
		return w, fmt.Errorf("condition, next and probe must each be under %d bytes; put more in a file", maxText)
	}
	if w.Every, err = a.every(w); err != nil {
		return w, err
	}
	w.Deadline, err = a.deadline(w, now)
	return w, err
}

// probe lets network change only together with a command, so that an approval is for what the call itself names.
func (a arguments) probe(old store.Probe) (store.Probe, error) {
	network := a.Network != nil && *a.Network
	if a.Probe == nil {
		if a.Network != nil && network != old.Network && old.Command != "" {
			return old, errors.New("to change network, give probe as well")
		}
		return old, nil
	}
	switch command := strings.TrimSpace(*a.Probe); {
	case command == "":
		return store.Probe{}, nil
	case command == old.Command && (a.Network == nil || network == old.Network):
		return old, nil
	default:
		return store.Probe{Command: command, Network: network}, nil
	}
}

func (a arguments) every(w store.Wait) (time.Duration, error) {
	least := minEvery
	if w.Probe.Command != "" {
		least = minProbeEvery
	}
	every, err := str2duration.ParseDuration(cmp.Or(a.Every, w.Every.String()))
	if err != nil || every < least || every > maxEvery {
		return 0, errors.New("every must be a duration from 1m to 24h, or from 5s with a probe")
	}
	return every, nil
}

// deadline is never later than the one that the wait has.
func (a arguments) deadline(w store.Wait, now time.Time) (time.Time, error) {
	if a.Deadline == "" {
		return w.Deadline, nil
	}
	deadline, err := time.Parse(time.RFC3339, a.Deadline)
	if span, notSpan := str2duration.ParseDuration(a.Deadline); notSpan == nil {
		deadline, err = now.Add(span), nil
	}
	if w.ID != 0 {
		deadline = earlier(w.Deadline, deadline)
	}
	if err != nil || !deadline.After(now) || deadline.Sub(now) > guard.MaxWait {
		return deadline, fmt.Errorf("deadline must be a duration such as 2h, or an RFC 3339 time, within the next 7 days; it is now %s",
			now.Format(time.RFC3339))
	}
	return deadline, nil
}
