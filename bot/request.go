package bot

import (
	"slices"
	"time"

	"maunium.net/go/mautrix/event"

	"steward/harness"
	"steward/store"
	"steward/store/record"
)

// The guard against two bots that answer each other without end.
const (
	loopExchanges = 20
	loopPause     = 2 * time.Second
	loopMute      = time.Minute
)

// hear records somebody's message as talk, and hands it to the harness if it is a request.
func (in *intake) hear(evt *event.Event, catchUp bool) error {
	content := evt.Content.AsMessage()
	switch {
	case evt.Type == event.EventEncrypted:
		return in.seal(evt)
	case !isMessage(evt):
		return nil
	case content.RelatesTo.GetReplaceID() != "":
		return in.edit(evt)
	}
	m, err := in.read(evt)
	if m.CatchUp = catchUp; err != nil || m.Text == "" {
		return err
	}
	addressed, err := in.addressed(m, content, in.names())
	if err != nil {
		return err
	}
	plain := content.MsgType == event.MsgText || content.MsgType == event.MsgEmote
	name, args, isCommand := in.command(m.Text, addressed)
	if isCommand = isCommand && plain; !isCommand {
		if _, err := in.tx.Overhear(m); err != nil {
			return err
		}
	}
	switch rights := in.tx.Options.Rights(m.Sender); {
	case content.MsgType == event.MsgNotice, !addressed && (rights == record.Stranger || !isCommand):
		return nil
	case rights == record.Stranger:
		return in.tell(m, record.Notice, "stranger:"+string(m.Sender),
			"Sorry, I only take requests from people whom my operator has allowed.")
	case rights != record.Admin:
		if looping, err := in.looping(m, m.At); err != nil || looping {
			return err
		}
	}
	switch {
	case !plain && m.File == "":
		return in.tell(m, record.Remark, "", "I cannot read this kind of message.")
	case !isCommand:
		in.asked = append(in.asked, m)
		return in.submit(m)
	case name == "stop": // What waits for a download is cancelled with the rest.
		if err := release(in.tx, in.room.Key, m.Sender, true); err != nil {
			return err
		}
	}
	m.Pills = pillsIn(content.FormattedBody, in.client.UserID)
	return in.tx.Command(m, name, args)
}

func (in *intake) names() names { return names{id: in.client.UserID, display: in.room.OwnName} }

// read makes a message of an event that is in the clear.
func (in *intake) read(evt *event.Event) (harness.Message, error) {
	m, content := in.message(evt), evt.Content.AsMessage()
	removeReplyFallback(content)
	m.Text, m.File, m.Quotes = in.names().textOf(content), fileOf(content), record.EventID(content.RelatesTo.GetNonFallbackReplyTo())
	if m.Address.Thread == "" {
		return m, nil
	}
	ownRoot, err := in.tx.SentBy(in.room.Key, m.Address.Thread, in.account.User)
	if !ownRoot {
		m.Thread = m.Address.Thread
	}
	return m, err
}

// command reads a text as a command. One that does not exist counts only if the bot is addressed, to be told of a near miss.
// The space that a phone puts behind "!" is forgiven where the text can hardly be anything else.
func (in *intake) command(text string, addressed bool) (name, args string, ok bool) {
	tight := closeUp(text)
	name, args, ok = parseCommand(tight)
	known := ok && in.harness.HasCommand(name)
	if args = plainArguments(in.names().stripFromEnd(args)); tight != text {
		return name, args, known && (addressed || args == "")
	}
	return name, args, known || ok && addressed
}

// addressed reports whether a message is meant for the bot.
func (in *intake) addressed(m harness.Message, content *event.MessageEventContent, own names) (bool, error) {
	if own.mentionedIn(content) {
		return true, nil
	}
	if direct, err := in.tx.Direct(in.room.Key); err != nil || direct {
		return direct, err
	}
	if quoted := content.RelatesTo.GetNonFallbackReplyTo(); quoted != "" {
		if toBot, err := in.tx.SentBy(in.room.Key, record.EventID(quoted), in.account.User); err != nil || toBot {
			return toBot, err
		}
	}
	if m.Address.Thread == "" {
		return false, nil
	}
	speakers, err := in.tx.ThreadSpeakers(m.Address, 3)
	botIsIn := m.Thread == "" || slices.Contains(speakers, in.account.User)
	third := slices.ContainsFunc(speakers, func(u record.UserID) bool { return u != m.Sender && u != in.account.User })
	return botIsIn && !third, err
}

// looping counts a request, and reports whether its sender is being ignored. They are told when that begins.
func (in *intake) looping(m harness.Message, at time.Time) (bool, error) {
	pace, err := in.tx.Pace(in.room.Key, m.Sender)
	if err != nil || at.Before(pace.MutedUntil) {
		return true, err
	}
	pace = advance(pace, in.room.SpokeAt, at)
	if err := in.tx.PutPace(in.room.Key, m.Sender, pace); err != nil || !at.Before(pace.MutedUntil) {
		return false, err
	}
	return true, in.tell(m, record.Notice, "loop:"+string(m.Event),
		"We have been answering each other without a pause, as two bots would. I will ignore you for a minute.")
}

// advance adds a request to a pace. It is an exchange if the bot has spoken since the one before,
// so a burst of messages is none. The time that the bot takes to answer is no pause.
func advance(pace store.Pace, spokeAt, at time.Time) store.Pace {
	answered := spokeAt.After(pace.AskedAt)
	latest := pace.AskedAt
	if answered {
		latest = spokeAt
	}
	switch {
	case at.Sub(latest) >= loopPause || pace.AskedAt.IsZero():
		pace.Exchanges = 0
	case answered:
		pace.Exchanges++
	}
	if pace.Exchanges >= loopExchanges {
		return store.Pace{MutedUntil: at.Add(loopMute)}
	}
	pace.AskedAt = at
	return pace
}
