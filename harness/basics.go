package harness

import (
	"fmt"
	"slices"
	"strings"

	"steward/store/record"
)

// basics is the commands that every harness has.
func basics() Feature {
	return Feature{Configure: forgetOldHome, Commands: []Command{
		{Name: "help", Summary: "list the commands that you may use", Rights: record.User, Run: help},
		{Name: "status", Summary: "show what I am doing", Rights: record.User, Run: status},
		{Name: "queue", Summary: "list the work that is running or waiting here", Rights: record.User, Run: queue},
		{Name: "stop", Usage: "[all]", Summary: "cancel your questions here, or else the running background work", Rights: record.User, Run: stop},
		{Name: "new", Usage: "[all]", Summary: "start this conversation afresh", Rights: record.User, Run: startAfresh},
		{Name: "mode", Usage: "[queue|steer|interrupt]", Summary: "what your next message does while I work on your last", Rights: record.User, Run: mode},
		{Name: "home", Usage: "[off]", Summary: "make this the room for reports and the heartbeat", Rights: record.Admin, Run: chooseHome},
		{Name: "allow", Usage: "[[remove] WHO]", Summary: "list, add or remove those who may talk to me", Rights: record.Admin, Run: allow},
		{Name: "pause", Summary: "hold all background work", Rights: record.Admin, Run: pause(true)},
		{Name: "resume", Summary: "let it go on", Rights: record.Admin, Run: pause(false)},
		{Name: "denials", Usage: "[all]", Summary: "show the tool calls that the guard has denied", Rights: record.Admin, Run: denials},
	}}
}

func help(tx *Tx, call Invocation) (string, error) {
	var lines []string
	for _, c := range tx.h.features().commands {
		if c.Rights <= call.Place.Rights {
			lines = append(lines, fmt.Sprintf("- `%s`: %s", strings.TrimSpace("!"+c.Name+" "+c.Usage), c.Summary))
		}
	}
	return strings.Join(lines, "\n"), nil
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
