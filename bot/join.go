package bot

import (
	"context"
	"errors"

	"github.com/rs/zerolog"
	"maunium.net/go/mautrix/id"

	"steward/harness"
	"steward/store"
	"steward/store/record"
)

// acceptInvite joins a room if the inviter is allowed. It keeps trying while the invitation stands.
// Another's invitation is left open, and looked at again at the next start.
func (s *session) acceptInvite(ctx context.Context, key record.RoomKey) {
	var room store.Room
	persist(ctx, joinRetryLimit, func() (err error) {
		if room, err = s.store.Room(key); err != nil || (room.Membership != store.Invited && room.Membership != store.Ignoring) {
			return err
		}
		if s.harness.Rights(room.Inviter) == record.Stranger {
			s.log.Info().Str("room", string(room.ID)).Str("inviter", string(room.Inviter)).
				Msg("Ignoring an invitation from someone who is in neither admins nor users")
			return nil
		}
		_, err = s.client.JoinRoomByID(ctx, id.RoomID(room.ID))
		return err
	}, func(err error) {
		s.log.Warn().Err(err).Str("room", string(room.ID)).Msg("Cannot accept an invitation; trying again")
	})
}

// joinHome joins the home room and tells the harness which it is.
func (s *session) joinHome(ctx context.Context) {
	persist(ctx, sendRetryLimit, func() error {
		if s.options.HomeRoom == "" {
			return s.setHome("")
		}
		room, err := s.join(ctx, s.options.HomeRoom)
		switch {
		case refused(err): // The room that was home at the last start must not stand in for this one.
			return errors.Join(err, s.setHome(""))
		case err != nil:
			return err
		}
		return s.setHome(room)
	}, func(err error) {
		s.log.Warn().Err(err).Str("home_room", s.options.HomeRoom).
			Msg("Cannot join home_room: check that it exists, and invite the bot to it; trying again")
	})
}

// Join joins a room by its id or alias, unless the bot is in it, and returns its id.
func (b *Bot) Join(ctx context.Context, name string) (record.RoomID, error) {
	s := b.session.Load()
	if s == nil {
		return "", errors.New("the bot is not logged in")
	}
	return s.join(zerolog.Nop().WithContext(ctx), name)
}

func (s *session) join(ctx context.Context, name string) (record.RoomID, error) {
	joined, err := s.client.JoinRoom(ctx, name, nil)
	switch {
	case err != nil:
		return "", err
	case joined == nil || joined.RoomID == "":
		return "", errMalformed
	}
	return record.RoomID(joined.RoomID), nil
}

func (s *session) setHome(room record.RoomID) error {
	return s.harness.Update(func(tx *harness.Tx) error {
		if room == "" {
			return tx.SetHomeRoom(0)
		}
		key, err := tx.RoomKey(room)
		if err != nil {
			return err
		}
		return tx.SetHomeRoom(key)
	})
}
