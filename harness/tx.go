package harness

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"steward/harness/core"
	"steward/store"
	"steward/store/record"
)

// Tx is one Update.
type Tx struct {
	*store.Tx
	Now     time.Time // in the configured timezone
	Options *Options

	h       *Harness
	touched []record.ConversationID // have changed since their last decision
	effects []func()
}

// Submit queues an input in a conversation. If the input has no task, it gets a new one with the conversation's rights.
func (tx *Tx) Submit(place record.Place, origin record.Origin, text string) error {
	id, err := tx.ConversationAt(place)
	if err != nil {
		return err
	}
	if origin.Task == 0 {
		origin.Task, err = tx.AddTask(record.Task{Asker: origin.Sender, Rights: place.Rights, Address: origin.Address})
		if err != nil {
			return err
		}
	}
	tx.touch(id)
	return tx.AddInput(id, record.Input{Origin: origin, Text: tx.Options.Secrets.Mask(text), At: tx.Now})
}

// Post puts an output in the outbox, without secrets.
func (tx *Tx) Post(output record.Output) error {
	output.Text = tx.Options.Secrets.Mask(output.Text)
	tx.after(func() { tx.h.listener.Posted(output.Address.Room) })
	return tx.AddOutput(output)
}

// SetHomeRoom names the room for work that nobody asked for. Zero means that there is none.
func (tx *Tx) SetHomeRoom(room record.RoomKey) error {
	return tx.ChangeSettings(func(s *store.Settings) { s.HomeRoom = room })
}

// after has act run once the transaction is committed.
func (tx *Tx) after(act func()) { tx.effects = append(tx.effects, act) }

// touch has a conversation decided before the commit, once, however many inputs it gets.
func (tx *Tx) touch(id record.ConversationID) {
	if !slices.Contains(tx.touched, id) {
		tx.touched = append(tx.touched, id)
	}
}

func (tx *Tx) decideTouched() error {
	for len(tx.touched) > 0 {
		id := tx.touched[0]
		tx.touched = tx.touched[1:]
		if _, err := tx.decide(id, nil); err != nil {
			return err
		}
	}
	return nil
}

// decide puts an event to the core, saves the decision and has it acted on after the commit.
func (tx *Tx) decide(id record.ConversationID, event core.Event) (core.Decision, error) {
	view, err := tx.View(id)
	if err != nil {
		return core.Decision{}, fmt.Errorf("read conversation %d: %w", id, err)
	}
	policy := tx.Options.Policy
	if policy.Mode, err = tx.busyMode(view.Conversation.Room); err != nil {
		return core.Decision{}, err
	}
	d := core.Decide(view, event, policy, tx.Now)
	if err := tx.Save(id, d.Changes); err != nil {
		return core.Decision{}, fmt.Errorf("save conversation %d: %w", id, err)
	}
	for _, output := range d.Outputs {
		if err := tx.Post(output); err != nil {
			return core.Decision{}, err
		}
	}
	tx.after(func() { tx.h.act(view.Conversation, d) })
	return d, nil
}

func (tx *Tx) busyMode(room record.RoomKey) (record.Mode, error) {
	mode, err := tx.Mode(room)
	return cmp.Or(mode, tx.Options.Mode, record.ModeQueue), err
}
