package bot

import (
	"slices"
	"strings"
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

// hear hands somebody's message to the harness, if it is a request.
func (in *intake) hear(evt *event.Event, catchUp bool) error {
	if evt.Type == event.EventEncrypted {
		return in.seal(evt)
	}
	content := evt.Content.AsMessage()
	if !isMessage(evt) || content.MsgType == event.MsgNotice || content.RelatesTo.GetReplaceID() != "" ||
		strings.TrimSpace(content.Body) == "" {
		return nil
	}
	removeReplyFallback(content)
	own := names{id: in.client.UserID, display: in.room.OwnName}
	m := in.message(evt)
	m.Text, m.CatchUp = own.stripFrom(content.Body), catchUp
	if m.Address.Thread != "" {
		ownRoot, err := in.tx.SentBy(in.room.Key, m.Address.Thread, in.account.User)
		if err != nil {
			return err
		}
		if !ownRoot {
			m.Thread = m.Address.Thread
		}
	}
	addressed, err := in.addressed(m, content, own)
	if err != nil {
		return err
	}
	readable := content.MsgType == event.MsgText || content.MsgType == event.MsgEmote
	name, args, isCommand := parseCommand(m.Text)
	rights := in.tx.Options.Rights(m.Sender)
	switch {
	case !addressed && (rights == record.Stranger || !readable || !isCommand || !in.harness.HasCommand(name)):
		return nil
	case rights == record.Stranger:
		return in.tell(m, record.Notice, "stranger:"+string(m.Sender),
			"Sorry, I only take requests from people whom my operator has allowed.")
	case rights != record.Admin:
		if looping, err := in.looping(m, time.UnixMilli(evt.Timestamp)); err != nil || looping {
			return err
		}
	}
	switch {
	case !readable:
		return in.tell(m, record.Remark, "", "I cannot read this kind of message, only text.")
	case isCommand:
		m.Pills = pillsIn(content.FormattedBody, own.id)
		return in.tx.Command(m, name, args)
	}
	in.asked = append(in.asked, m)
	return in.tx.Receive(m)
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
