// Package guard decides whether a tool call may run, may not, or must wait for an admin. It is pure.
package guard

import "steward/store/record"

// Facts is the state of things just before a call.
type Facts struct {
	Stopping   bool             // the harness is shutting down
	Call       record.CallState // as stored
	Task       *record.Task     // the call's own; nil if it was not found
	Asker      record.Rights    // the rights that the task's asker has now
	Needs      record.Rights    // the least that the tool and its conversation take
	Unapproved bool             // the call needs an approval that it does not have
}

// Denial is why a call may not run. It is empty if the call may.
type Denial string

// The reasons for a denial.
const (
	Stopping     Denial = "stopping"
	Cancelled    Denial = "cancelled"
	TaskNotFound Denial = "task not found"
	TaskStopped  Denial = "task stopped"
	RightLost    Denial = "right lost"
)

// Verdict is the guard's answer. The zero value allows the call.
type Verdict struct {
	Denial Denial
	Ask    bool // an admin, and then check again
}

// Check decides about a call.
func Check(f Facts) Verdict {
	reason := denial(f)
	return Verdict{Denial: reason, Ask: reason == "" && f.Unapproved}
}

// denial returns the first reason to deny a call.
func denial(f Facts) Denial {
	switch {
	case f.Stopping:
		return Stopping
	case f.Task == nil:
		return TaskNotFound
	case f.Task.Stopped:
		return TaskStopped
	case f.Call != record.Running && f.Call != record.Detached:
		return Cancelled
	case Authority(*f.Task, f.Asker) < f.Needs:
		return RightLost
	}
	return ""
}

// Authority is the rights that a task has now. They fall with its asker's, and never rise.
func Authority(task record.Task, asker record.Rights) record.Rights {
	if task.Asker == "" {
		return task.Rights
	}
	return min(task.Rights, asker)
}
