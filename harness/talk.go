package harness

import (
	"cmp"
	"errors"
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

// briefing puts around the messages that enter a transcript what each of them brings. Every quotation is an entry of
// its own, under its message's name, so that it is not repeated and a redaction finds it.
type briefing struct {
	tx           *Tx
	conversation record.Conversation
	turn         record.TurnID
	entries      []record.Entry
}

func (tx *Tx) brief(c record.Conversation, entries []record.Entry) ([]record.Entry, error) {
	b := &briefing{tx: tx, conversation: c}
	for _, e := range entries {
		if e.Role != record.RoleUser || e.Event == "" {
			b.entries = append(b.entries, e)
		} else if err := b.surround(e); err != nil {
			return nil, err
		}
	}
	return b.entries, nil
}

func (b *briefing) surround(message record.Entry) error {
	b.turn = message.Turn
	said, err := b.tx.Said(b.conversation.Room, message.Event)
	if err == nil {
		err = b.setScene(said)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	enclosures, err := b.tx.Enclosures(b.conversation.ID, message.Event)
	b.entries = append(b.entries, message)
	for _, e := range enclosures {
		b.add(e)
	}
	return err
}

func (b *briefing) add(e record.Entry) {
	e.Turn, e.Role = b.turn, record.RoleUser
	b.entries = append(b.entries, e)
}

// setScene quotes a question's thread's root, the talk before it, and the message that it replies to.
func (b *briefing) setScene(question record.Said) error {
	root := question.Address.Thread
	for _, event := range []*record.EventID{&root, &question.Quotes} {
		if *event != "" {
			seen, err := b.tx.Seen(b.conversation.Room, *event)
			if err != nil {
				return err
			}
			*event = seen.Name
		}
	}
	if root != "" && root != question.Quotes {
		if err := b.quoteRoot(root); err != nil {
			return err
		}
	}
	direct, err := b.tx.Direct(b.conversation.Room)
	if err == nil && !direct {
		err = b.quoteUnseen(question)
	}
	if err != nil || question.Quotes == "" {
		return err
	}
	const reply = "the next message replies to it"
	said, known, err := b.find(question.Quotes)
	switch {
	case said.Text == "":
		b.add(record.Entry{Text: "[The next message replies to one that you cannot see.]"})
	case known.InContext:
		said.Text = snip.Excerpt(said.Text)
		fallthrough
	default:
		b.quote(said, reply)
	}
	return err
}

func (b *briefing) quoteRoot(root record.EventID) error {
	said, known, err := b.find(root)
	if said.Text != "" && !known.InContext {
		b.quote(said, "it begins this thread")
	}
	return err
}

// quoteUnseen leaves out what was said with fewer rights than the conversation has.
func (b *briefing) quoteUnseen(question record.Said) error {
	latest, err := b.tx.latest(question.Address, question.ID, b.conversation.Rights)
	for _, said := range latest {
		known, err := b.acquaintance(said.Event)
		if err != nil {
			return err
		}
		if !known.Met && said.Event != question.Quotes && b.tx.trust(said) >= b.conversation.Rights {
			b.quote(said, "it was said here earlier")
		}
	}
	return err
}

// find returns a message, with no text if the record lacks it.
func (b *briefing) find(event record.EventID) (record.Said, store.Acquaintance, error) {
	said, err := b.tx.Said(b.conversation.Room, event)
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	known, lookup := b.acquaintance(event)
	return said, known, cmp.Or(err, lookup)
}

func (b *briefing) acquaintance(event record.EventID) (store.Acquaintance, error) {
	if slices.ContainsFunc(b.entries, func(e record.Entry) bool { return e.Event == event }) {
		return store.Acquaintance{Met: true, InContext: true}, nil
	}
	return b.tx.Acquaintance(b.conversation.ID, event)
}

func (b *briefing) quote(said record.Said, why string) {
	b.add(record.Entry{Event: said.Event, Text: b.tx.quotation(said, b.conversation.Rights, "; "+why)})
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
