package bottest

import (
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// React taps a message. Clients differ in whether they encrypt that in an encrypted room.
func (p *Person) React(room id.RoomID, message id.EventID, key string, privacy Privacy) {
	p.t.Helper()
	content := &event.ReactionEventContent{}
	content.RelatesTo.SetAnnotation(message, key)
	if privacy == Plain {
		p.Send(room, event.EventReaction, content)
		return
	}
	p.Read(room)
	p.mu.Lock()
	sealed, err := p.cipher.encrypt(Context(p.t), room, event.EventReaction, content)
	p.mu.Unlock()
	require.NoError(p.t, err)
	p.Send(room, event.EventEncrypted, sealed)
}

// Reactions returns one sender's reactions to a message, oldest first.
func (v View) Reactions(message id.EventID, sender id.UserID) (reactions []*event.Event) {
	for _, evt := range v.Events {
		if evt.Type == event.EventReaction && evt.Sender == sender && evt.Content.AsReaction().RelatesTo.EventID == message {
			reactions = append(reactions, evt)
		}
	}
	return reactions
}
