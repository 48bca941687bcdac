package harness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"steward/store/record"
)

// Command is something that a person can type after "!". It never goes through the model.
type Command struct {
	Name    string
	Usage   string // its arguments, for !help
	Summary string
	Rights  record.Rights // the least that it takes
	// Run returns the reply, in Markdown, or nothing if it has posted its own. An error undoes the whole update,
	// so a person's mistake is a reply and not an error.
	Run func(*Tx, Invocation) (string, error)
}

// Invocation is one use of a command.
type Invocation struct {
	Message
	Place record.Place // the sender's conversation here, with the sender's rights
	Args  string
}

// Reply is the output that answers the command.
func (i Invocation) Reply(text string) record.Output {
	return record.Output{Kind: record.Remark, Address: i.Address, ReplyTo: i.Event, Asker: i.Sender, Text: text}
}

// Admin reports whether the sender is one.
func (i Invocation) Admin() bool { return i.Place.Rights == record.Admin }

// Owns reports whether the sender may see and change a person's work: an admin anyone's, and others their own.
func (i Invocation) Owns(person record.UserID) bool { return i.Admin() || i.Sender == person }

// HasCommand reports whether there is a command of that name.
func (h *Harness) HasCommand(name string) bool { return h.features().command(name) != nil }

func (r registry) command(name string) *Command {
	if i := slices.IndexFunc(r.commands, func(c Command) bool { return c.Name == name }); i >= 0 {
		return &r.commands[i]
	}
	return nil
}

// Command runs a command and posts its reply. The name is in lower case, without the "!".
func (tx *Tx) Command(m Message, name, args string) error {
	call := Invocation{Message: m, Place: tx.Place(m), Args: strings.TrimSpace(args)}
	if call.Place.Rights == record.Stranger {
		return nil
	}
	reply, err := tx.runCommand(name, call)
	if err != nil {
		return fmt.Errorf("!%s: %w", name, err)
	}
	if reply == "" {
		return nil
	}
	return tx.Post(call.Reply(reply))
}

func (tx *Tx) runCommand(name string, call Invocation) (string, error) {
	command := tx.h.features().command(name)
	switch {
	case command == nil:
		return tx.h.features().unknownCommand(name, call.Place.Rights), nil
	case command.Rights > call.Place.Rights:
		return fmt.Sprintf("`!%s` is for admins.", name), nil
	}
	return command.Run(tx, call)
}

func (r registry) unknownCommand(name string, rights record.Rights) string {
	const nearMiss = 2 // edits
	reply := fmt.Sprintf("There is no command %s.", Quote("!"+name))
	best, distance := "", nearMiss+1
	for _, c := range r.commands {
		if d := levenshtein.ComputeDistance(name, c.Name); d < distance && c.Rights <= rights {
			best, distance = c.Name, d
		}
	}
	if best == "" {
		return reply + " `!help` lists them."
	}
	return fmt.Sprintf("%s Did you mean `!%s`?", reply, best)
}
