package harness

import (
	"fmt"

	"steward/harness/agent"
	"steward/harness/core"
	"steward/harness/snip"
	"steward/store"
	"steward/store/record"
)

// Spending says that a model call's tokens have been stored.
type Spending struct {
	record.Turn
	Conversation record.ConversationID
	Crowded      bool // the conversation's context is filling up
}

// Spend stores the tokens of a model call that was made for a turn.
func (tx *Tx) Spend(c record.Conversation, turn record.Turn, outcome agent.Outcome) error {
	if len(outcome.Spent) == 0 {
		return nil
	}
	for _, spent := range outcome.Spent {
		if err := tx.AddUsage(turn, tx.Now, spent.Model, spent.Usage); err != nil {
			return err
		}
	}
	return notify(tx, Spending{turn, c.ID, outcome.Crowded}, func(f Feature) Hook[Spending] { return f.Spent })
}

// HoldBackground holds or releases background turns for the sake of their budget. Unlike in a pause, timers go on.
func (tx *Tx) HoldBackground(hold bool) error {
	if settings, err := tx.Settings(); err != nil || settings.OverBudget == hold {
		return err
	}
	if err := tx.ChangeSettings(func(s *store.Settings) { s.OverBudget = hold }); err != nil || hold {
		return err
	}
	return tx.decideAll(core.Resumed{})
}

// Admits reports whether every feature lets a person's request cost a model call. One that does not has told them.
func (tx *Tx) Admits(origin record.Origin) (bool, error) {
	for _, f := range tx.h.features().all {
		if f.Admit != nil {
			if ok, err := f.Admit(tx, origin); !ok || err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

// MaxRestated is how many lines of each feature's are restated, so that much work of one kind hides no other.
const MaxRestated = 15

// Restate lists a conversation's open work for the model, from its rows, so that no summary has to remember it.
func (tx *Tx) Restate(c record.Conversation) (lines []string, err error) {
	view, err := tx.View(c.ID)
	if err != nil {
		return nil, err
	}
	for _, call := range view.Calls {
		if call.State == record.Detached || call.State == record.Held {
			lines = append(lines, fmt.Sprintf("Job %d: %s %s", call.ID, call.Tool.Name, snip.Excerpt(call.Tool.Arguments)))
		}
	}
	lines = firstLines(lines)
	for _, f := range tx.h.features().all {
		if f.Restate != nil {
			more, err := f.Restate(tx, c.Place)
			if err != nil {
				return nil, err
			}
			lines = append(lines, firstLines(more)...)
		}
	}
	return lines, nil
}

func firstLines(lines []string) []string {
	if len(lines) <= MaxRestated {
		return lines
	}
	return append(lines[:MaxRestated], "and more of these")
}
