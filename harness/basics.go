package harness

import (
	"fmt"
	"slices"
	"strings"

	"steward/harness/core"
	"steward/store/record"
)

// basics is the commands that every harness has.
func basics() Feature {
	return Feature{Commands: []Command{
		{Name: "help", Summary: "list the commands that you may use", Rights: record.User, Run: help},
		{Name: "status", Summary: "show what I am doing", Rights: record.User, Run: status},
		{Name: "queue", Summary: "list the work that is running or waiting here", Rights: record.User, Run: queue},
		{Name: "stop", Summary: "cancel your questions here, or else the running background work", Rights: record.User, Run: stop},
		{Name: "new", Summary: "start this conversation afresh", Rights: record.User, Run: startAfresh},
		{Name: "mode", Usage: "[queue|steer|interrupt]", Summary: "what your next message does while I work on your last", Rights: record.User, Run: mode},
		{Name: "pause", Summary: "hold all background work", Rights: record.Admin, Run: pause(true)},
		{Name: "resume", Summary: "let it go on", Rights: record.Admin, Run: pause(false)},
		{Name: "denials", Usage: "[all]", Summary: "show the tool calls that the guard has denied", Rights: record.Admin, Run: denials},
	}}
}

func help(tx *Tx, call Invocation) (string, error) {
	var lines []string
	for _, c := range tx.h.features.commands {
		if c.Rights <= call.Place.Rights {
			lines = append(lines, fmt.Sprintf("- `%s`: %s", strings.TrimSpace("!"+c.Name+" "+c.Usage), c.Summary))
		}
	}
	return strings.Join(lines, "\n"), nil
}

func stop(tx *Tx, call Invocation) (string, error) {
	id, err := tx.ConversationAt(call.Place)
	if err != nil {
		return "", err
	}
	d, err := tx.decide(id, core.Stop{Sender: call.Sender, Admin: call.Admin()})
	switch {
	case err != nil:
		return "", err
	case len(d.Stopped) == 0:
		return stopElsewhere(tx, call)
	case slices.ContainsFunc(d.Outputs, func(o record.Output) bool { return o.Address == call.Address }):
		return "", nil // the cancellation says it
	}
	return "Stopped.", nil
}

// stopElsewhere stops the newest task that was asked for in this conversation and is running in another, as workers do.
func stopElsewhere(tx *Tx, call Invocation) (string, error) {
	tasks, err := tx.OpenTasks(call.Place.Room)
	if err != nil {
		return "", err
	}
	for _, task := range slices.Backward(tasks) {
		if task.Place != call.Place || !call.Owns(task.Asker) {
			continue
		}
		running, err := tx.TaskConversations(task.ID)
		if err != nil {
			return "", err
		}
		if len(running) > 0 && !task.Unattended {
			return fmt.Sprintf("Stopped task %d: %s.", task.ID, Quote(task.Title)), tx.StopTask(task.ID)
		}
	}
	return "Nothing of yours is running here. `!tasks` lists what is waiting.", nil
}

func startAfresh(tx *Tx, call Invocation) (string, error) {
	id, err := tx.ConversationAt(call.Place)
	if err != nil {
		return "", err
	}
	if !call.Admin() {
		speakers, err := tx.Speakers(id)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(speakers, func(u record.UserID) bool { return u != call.Sender }) {
			return "Other people share this conversation, so I will keep it. Ask in a new thread to start afresh.", nil
		}
	}
	view, err := tx.View(id)
	if err != nil {
		return "", err
	}
	reply := "Starting afresh."
	if len(view.Inputs) > 0 {
		reply += " Work that is under way goes on; `!stop` cancels it."
	}
	return reply, tx.LeaveOutEndedTurns(id)
}

var modeMeanings = map[record.Mode]string{
	record.ModeQueue:     "waits for that answer",
	record.ModeSteer:     "joins it, and one answer covers both",
	record.ModeInterrupt: "cancels it",
}

func mode(tx *Tx, call Invocation) (string, error) {
	switch chosen := record.Mode(strings.ToLower(call.Args)); {
	case chosen == "":
	case !slices.Contains(record.Modes, chosen):
		return fmt.Sprintf("There is no mode %s. Use `queue`, `steer` or `interrupt`.", Quote(call.Args)), nil
	case !call.Admin():
		return "Only an admin can change the mode, since it holds for the whole room.", nil
	default:
		if err := tx.SetMode(call.Place.Room, chosen); err != nil {
			return "", err
		}
	}
	policy, err := tx.policy(call.Place.Room)
	return fmt.Sprintf("This room's mode is `%s`: a message sent while I work on your last one %s.", policy.Mode, modeMeanings[policy.Mode]), err
}
