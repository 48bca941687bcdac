package bot

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"maunium.net/go/mautrix/id"

	"steward/store/record"
)

const (
	typingDelay   = 500 * time.Millisecond // a faster answer costs no request
	typingRefresh = 20 * time.Second
	typingLasts   = 30 * time.Second
)

// busyRooms knows in which rooms a question is being worked on.
type busyRooms struct {
	mutex sync.Mutex
	rooms map[record.RoomKey]*spell
}

// spell is a time in which a room is busy without a break.
type spell struct {
	conversations map[record.ConversationID]bool
	over          chan struct{}
}

func (b *busyRooms) set(c record.ConversationID, room record.RoomKey, on bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch current := b.rooms[room]; {
	case on && current == nil:
		b.rooms[room] = &spell{map[record.ConversationID]bool{c: true}, make(chan struct{})}
	case on:
		current.conversations[c] = true
	case current != nil:
		if delete(current.conversations, c); len(current.conversations) == 0 {
			close(current.over)
			delete(b.rooms, room)
		}
	}
}

// spell returns a room's present spell, or nil if it is not busy.
func (b *busyRooms) spell(room record.RoomKey) *spell {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.rooms[room]
}

func (b *busyRooms) all() []record.RoomKey {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Collect(maps.Keys(b.rooms))
}

// outlasts waits for d, and reports whether the spell still goes on then.
func (s *spell) outlasts(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-s.over:
	case <-ctx.Done():
	}
	return false
}

// showTyping shows the bot as typing for the rest of a room's spell, if that is long enough to notice.
func (s *session) showTyping(ctx context.Context, room record.RoomKey) {
	busy := s.busy.spell(room)
	if busy == nil || !busy.outlasts(ctx, typingDelay) {
		return
	}
	for s.setTyping(ctx, room, true); busy.outlasts(ctx, typingRefresh); {
		s.setTyping(ctx, room, true)
	}
	s.setTyping(ctx, room, false)
}

// setTyping lets the room's messages go first. A failure is not worth a second attempt, as typing ends by itself.
func (s *session) setTyping(ctx context.Context, key record.RoomKey, on bool) {
	s.messages.yieldTo(ctx, key)
	ctx, cancel := inFlight(ctx, requestTimeout)
	defer cancel()
	room, err := s.store.RoomID(key)
	if err == nil {
		_, err = s.client.UserTyping(ctx, id.RoomID(room), on, typingLasts)
	}
	if err != nil {
		s.log.Debug().Err(err).Str("room", string(room)).Msg("Cannot show typing")
	}
}
