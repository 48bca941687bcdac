package harness

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"steward/harness/core"
	"steward/harness/snip"
	"steward/harness/tool"
	"steward/store"
	"steward/store/record"
)

// The limits of what is quoted from a room's talk.
const (
	maxQuoted      = 20     // messages that a question brings unasked
	maxQuotedBytes = 12_000 // for all of those
	maxQuoteLength = 4000   // characters of one message
)

// Enclosure is what the model gets of a file.
type Enclosure struct {
	Source record.EventID // the message with the file
	Text   string
	Images [][]byte
}

// Overhear adds a message to the record of its room's talk, unless it is a stranger's. It returns the message's text,
// which differs if an edit has come ahead of it.
func (tx *Tx) Overhear(m Message) (string, error) {
	rights := tx.Options.Rights(m.Sender)
	if rights == record.Stranger || m.Event == "" {
		return m.Text, nil
	}
	return tx.AddSaid(record.Said{
		Address: m.Address, Event: m.Event, Sender: m.Sender, Rights: rights, At: cmp.Or(m.At, tx.Now),
		Text: tx.Options.Secrets.Mask(m.Text), Quotes: m.Quotes, File: m.File,
	})
}

// Edit replaces the text of the sender's message in the record, and in the queue if it still waits. It starts nothing.
func (tx *Tx) Edit(m Message) error {
	text := tx.Options.Secrets.Mask(m.Text)
	if newest, err := tx.EditSaid(m.Address.Room, m.Event, m.Sender, text, cmp.Or(m.At, tx.Now)); err != nil || !newest {
		return err
	}
	return tx.EditQueued(m.Address.Room, m.Event, text, snip.Excerpt(text))
}

// enclose stores a request's enclosures until it is taken up.
func (tx *Tx) enclose(id record.ConversationID, m Message) error {
	for _, e := range m.Enclosures {
		text, images, err := tx.illustrate(tx.Options.Secrets.Mask(e.Text), e.Images)
		if err == nil {
			err = tx.AddEnclosure(id, m.Event, record.Entry{Event: e.Source, Text: text, Images: images})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// speak posts an output, records it as said for someone with those rights, and returns its name.
func (tx *Tx) speak(output record.Output, rights record.Rights) (record.EventID, error) {
	if err := tx.post(output); err != nil || output.Address.Room == 0 {
		return "", err
	}
	id, err := tx.LastOutput()
	if err != nil {
		return "", err
	}
	said := record.Said{Address: output.Address, Event: record.OwnEvent(id), Rights: rights, At: tx.Now, Text: tx.Options.Secrets.Mask(output.Text)}
	_, err = tx.AddSaid(said)
	return said.Event, err
}

// postAll posts a decision's outputs. An answer is talk, and its entry is given its name.
func (tx *Tx) postAll(c record.Conversation, d core.Decision) (err error) {
	for _, output := range d.Outputs {
		i := slices.IndexFunc(d.Entries, func(e record.Entry) bool {
			return e.Role == record.RoleAssistant && len(e.Calls) == 0 && strings.HasPrefix(output.Text, e.Text)
		})
		if i < 0 {
			err = tx.post(output)
		} else {
			d.Entries[i].Event, err = tx.speak(output, c.Rights)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// latest returns what was said at an address before a message, within the limits, oldest first.
func (tx *Tx) latest(at record.Address, before int64, least record.Rights) ([]record.Said, error) {
	talk, err := tx.SaidBefore(at, before, least, maxQuoted)
	size := 0
	for i, said := range talk {
		if size += min(len(said.Text), maxQuoteLength); size > maxQuotedBytes {
			talk = talk[:i]
			break
		}
	}
	slices.Reverse(talk)
	return talk, err
}

// trust is the rights that a message was said with, unless its sender has fewer now.
func (tx *Tx) trust(said record.Said) record.Rights {
	if said.Sender == "" {
		return said.Rights
	}
	return min(said.Rights, tx.Options.Rights(said.Sender))
}

func speakerName(sender record.UserID) string { return cmp.Or(string(sender), "you") }

// quotation writes a message for a reader with those rights. Neither its text nor its sender's name can pass for the harness.
func (tx *Tx) quotation(said record.Said, reader record.Rights, why string) string {
	speaker := speakerName(said.Sender)
	if said.Name != "" {
		speaker += fmt.Sprintf(" (called '%.40s')", said.Name)
	}
	source := fmt.Sprintf("%s, %s%s", speaker, said.At.In(tx.Now.Location()).Format(time.DateOnly+" 15:04"), why)
	text := snip.Shorten(said.Text, maxQuoteLength)
	if tx.trust(said) < reader {
		return tool.Untrusted(source, text)
	}
	return tool.Quoted(source, text)
}

// recentHeading starts what Recent returns.
const recentHeading = store.Recalled + ": the latest talk here, oldest first.]"

// Recent quotes the latest talk at an address, whoever said it, for a conversation with those rights.
func (tx *Tx) Recent(at record.Address, reader record.Rights) (string, error) {
	talk, err := tx.latest(at, math.MaxInt64, record.User)
	if len(talk) == 0 {
		return store.Recalled + ": nothing has been said here.]", err
	}
	lines := []string{recentHeading}
	for _, said := range talk {
		lines = append(lines, tx.quotation(said, reader, ""))
	}
	return strings.Join(lines, "\n"), err
}
