package record

import (
	"slices"
	"time"
)

// Checkpoint is what the model last said about a task as a whole.
type Checkpoint string

// The checkpoints. A task that has had none has the empty one.
const (
	Continue Checkpoint = "continue"
	Blocked  Checkpoint = "blocked"
	Done     Checkpoint = "done"
)

// Task is what one request set in motion. All that it starts gets its authority from here.
type Task struct {
	ID         TaskID
	Asker      UserID // empty for work that the operator configured
	Place      Place  // its conversation. The asker's present rights can only lower those of the place
	Address    Address
	Event      EventID // the message that asked for it, if any
	Title      string  // fit to be shown in its room
	Model      string  // if one was named for it
	Unattended bool    // nobody is there to approve anything
	Goal       bool    // it goes on until it is done or blocked
	Stopped    bool

	Turns      int   // that count against its follow-ups, and the first
	Sequence   int64 // rises with each checkpoint
	Checkpoint Checkpoint
	Next       string // the next step, or the blocker
	CheckedIn  TurnID // the turn that made the checkpoint

	WaitSequence int64     // rises each time that its wait is set, renewed or ended
	Deadline     time.Time // of its wait; zero if it has none
}

// Origin is that of a background input that follows up on the task.
func (t Task) Origin(kind Kind) Origin {
	return Origin{Kind: kind, Task: t.ID, Sender: t.Asker, Address: t.Address, Event: t.Event}
}

// Say is a message at the task's address, in reply to its request.
func (t Task) Say(text string) Output { return t.Origin("").Say(text) }

// Denial is why the guard refused a call. It is empty if it did not.
type Denial string

// The reasons for a denial.
const (
	Stopping        Denial = "the harness is stopping"
	TurnCancelled   Denial = "the turn is being cancelled"
	NotOwner        Denial = "the input no longer owns the turn"
	DeadlineMissing Denial = "the deadline is missing"
	DeadlineInvalid Denial = "the deadline is invalid"
	DeadlineReached Denial = "the deadline is reached"
	TaskNotFound    Denial = "the task was not found"
	TaskStopped     Denial = "the task was stopped"
	WaitChanged     Denial = "the wait's sequence no longer matches"
	RightLost       Denial = "the person has lost the right"
)

// Denials lists the reasons.
var Denials = []Denial{
	Stopping, TurnCancelled, NotOwner, DeadlineMissing, DeadlineInvalid, DeadlineReached, TaskNotFound, TaskStopped, WaitChanged, RightLost,
}

// Receipt is the record of a denial. It holds nobody's words. Zero means unknown.
type Receipt struct {
	Reason       Denial
	At           time.Time
	WaitSequence int64
	Task         TaskID
	TaskSequence int64
	Turn         TurnID
}

// Valid reports whether a receipt could have been written by the guard.
func (r Receipt) Valid() bool {
	return slices.Contains(Denials, r.Reason) && r.At.Unix() > 0 && min(r.WaitSequence, int64(r.Task), r.TaskSequence, int64(r.Turn)) >= 0
}
