package bot

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"steward/bot/render"
	"steward/store"
	"steward/store/record"
)

// maxEdits is how often a notice is edited before a new event takes over, since many edits make a room slow to open.
const maxEdits = 200

// courier carries one room's messages, or its notices, one after another.
type courier struct {
	*session
	room store.Room
	// unsure is the mark of a step whose attempt had no known outcome.
	unsure string
	upload upload
}

// drain sends until next has nothing more. The room's output waits while the bot is about to join it.
func (s *session) drain(ctx context.Context, key record.RoomKey, next func(*courier) error) {
	c := &courier{session: s, room: store.Room{Key: key}}
	for more := true; more && ctx.Err() == nil; {
		persist(ctx, sendRetryLimit, func() error {
			err := next(c)
			if more = !errors.Is(err, store.ErrNotFound) && !errors.Is(err, errNotJoined); !more {
				return nil
			}
			return err
		}, func(err error) {
			s.log.Warn().Err(err).Str("room", string(c.room.ID)).Msg("Cannot send; trying again")
		})
	}
}

// sendMessages sends a room's messages and remarks in order, and then lets its notices go.
// A message never changes, so the commit that made it has also marked it.
func (s *session) sendMessages(ctx context.Context, key record.RoomKey) {
	defer s.notices.wake(key)
	var rendered record.OutputID
	var parts []render.Part
	s.drain(ctx, key, func(c *courier) error {
		d, err := s.store.NextMessage(key)
		if err != nil {
			return err
		}
		if d.ID != rendered {
			if rendered, parts = d.ID, render.Parts(d.Text); d.ID <= s.inherited {
				c.unsure = s.mark(d)
			}
		}
		last := d.Step >= len(parts)-1
		if d.File.Name != "" {
			last = d.Step >= len(parts) || strings.TrimSpace(d.Text) == ""
		}
		return c.deliver(ctx, d, func(ctx context.Context) (*event.MessageEventContent, error) {
			if last && d.File.Name != "" {
				return c.composeFile(ctx, d)
			}
			return c.address(d, bodyOf(d.Kind, parts[min(d.Step, len(parts)-1)]), d.Step == 0)
		}, func(tx *store.Tx, sent record.EventID) error {
			return errors.Join(tx.PartSent(d, last), tx.FollowedBy(key, sent))
		})
	})
}

// sendNotices sends the newest text of each of a room's notices, as the rate limit allows.
func (s *session) sendNotices(ctx context.Context, key record.RoomKey) {
	s.drain(ctx, key, func(c *courier) error {
		d, err := s.store.NextNotice(key)
		if err != nil {
			return err
		}
		if d.Marked {
			c.unsure = s.mark(d)
		} else if d, err = c.admitNotice(ctx); err != nil {
			return err
		}
		edit := d.Shown != "" && d.Edits < maxEdits
		return c.deliver(ctx, d, func(context.Context) (*event.MessageEventContent, error) {
			if edit {
				return composeEdit(d), nil
			}
			return c.address(d, bodyOf(d.Kind, firstPart(d.Text)), true)
		}, func(tx *store.Tx, sent record.EventID) error {
			if edit {
				d.Edits++
				return tx.NoticeSent(d, time.Now())
			}
			d.Shown, d.Edits = sent, 0
			return errors.Join(tx.NoticeSent(d, time.Now()), tx.FollowedBy(key, sent))
		})
	})
}

// admitNotice waits for the rate limit, and then marks the notice whose turn it is, with the text that it has by then.
func (c *courier) admitNotice(ctx context.Context) (d store.Delivery, err error) {
	if err := errors.Join(c.inTouch.Wait(ctx), c.noticeRate.Wait(ctx)); err != nil {
		return d, err
	}
	err = c.store.Update(func(tx *store.Tx) error {
		if d, err = tx.NextNotice(c.room.Key); err != nil {
			return err
		}
		return tx.MarkNotice(d)
	})
	return d, err
}

// address adds an output's relations and mention to one of its events. Only the first of its events is a reply.
func (c *courier) address(d store.Delivery, content *event.MessageEventContent, first bool) (*event.MessageEventContent, error) {
	d, err := c.withoutFormerEvents(d)
	if err != nil {
		return nil, err
	}
	reply := first && d.ReplyTo != ""
	if reply && c.room.LastEvent == d.ReplyTo {
		direct, err := c.store.Direct(c.room.Key)
		if err != nil {
			return nil, err
		}
		reply = !direct
	}
	if reply {
		content.GetRelatesTo().SetReplyTo(id.EventID(d.ReplyTo))
	}
	if first && d.Asker != "" && (d.Kind == record.Request || d.Kind == record.Message && (reply || d.ReplyTo == "")) {
		content.Mentions.Add(id.UserID(d.Asker))
	}
	if root := d.Address.Thread; root != "" {
		content.GetRelatesTo().SetThread(id.EventID(root), id.EventID(cmp.Or(d.ReplyTo, root)))
	}
	return content, nil
}

func composeEdit(d store.Delivery) *event.MessageEventContent {
	content := bodyOf(d.Kind, firstPart(d.Text))
	content.SetEdit(id.EventID(d.Shown))
	content.Body = strings.ToValidUTF8(content.Body, "") // The library cuts the fallback, even inside a character.
	return content
}

// bodyOf always sets m.mentions, which keeps names and "@room" in the text from pinging anybody.
func bodyOf(kind record.OutputKind, part render.Part) *event.MessageEventContent {
	content := &event.MessageEventContent{MsgType: event.MsgNotice, Body: part.Text, Mentions: &event.Mentions{}}
	if kind == record.Message || kind == record.Request {
		content.MsgType = event.MsgText
	}
	if part.HTML != "" {
		content.Format, content.FormattedBody = event.FormatHTML, part.HTML
	}
	return content
}

// firstPart is as much of a notice as fits its one event.
func firstPart(text string) render.Part {
	parts := render.Parts(text)
	if len(parts) > 1 {
		parts[0].Text += "\n…"
		if parts[0].HTML != "" {
			parts[0].HTML += "<p>…</p>"
		}
	}
	return parts[0]
}
