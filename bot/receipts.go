package bot

import (
	"cmp"
	"context"
	"sync"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"

	"steward/harness"
	"steward/store/record"
)

// unread holds the newest saved question at each address that has no receipt yet. A restart loses no more than that.
type unread struct {
	mutex  sync.Mutex
	newest map[record.Address]record.EventID
}

func (u *unread) add(m harness.Message) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.newest == nil {
		u.newest = map[record.Address]record.EventID{}
	}
	u.newest[m.Address] = m.Event
}

// take removes and returns one of a room's questions, if it has any.
func (u *unread) take(room record.RoomKey) (thread, question record.EventID) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for at, question := range u.newest {
		if at.Room == room {
			delete(u.newest, at)
			return at.Thread, question
		}
	}
	return "", ""
}

// markRead has receipts sent for questions that are committed.
func (s *session) markRead(questions []harness.Message) {
	for _, m := range questions {
		s.unread.add(m)
		s.receipts.wake(m.Address.Room)
	}
}

// sendReceipts lets a fast answer go first. A failure is not worth a second attempt, as the next receipt covers it.
func (s *session) sendReceipts(ctx context.Context, key record.RoomKey) {
	for ctx.Err() == nil {
		thread, question := s.unread.take(key)
		if question == "" {
			return
		}
		if busy := s.busy.spell(key); busy != nil {
			busy.outlasts(ctx, typingDelay)
		}
		s.messages.yieldTo(ctx, key)
		if err := s.sendReceipt(ctx, key, thread, question); err != nil {
			s.log.Debug().Err(err).Str("event", string(question)).Msg("Cannot mark a question as read")
		}
	}
}

func (s *session) sendReceipt(ctx context.Context, key record.RoomKey, thread, question record.EventID) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	room, err := s.store.RoomID(key)
	if err != nil {
		return err
	}
	receipt := mautrix.ReqSendReceipt{ThreadID: cmp.Or(string(thread), string(event.ReadReceiptThreadMain))}
	return s.client.SendReceipt(ctx, id.RoomID(room), id.EventID(question), event.ReceiptTypeRead, receipt)
}
