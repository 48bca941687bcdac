package bot

import (
	"context"
	"errors"
	"fmt"

	"github.com/rs/zerolog"
	"maunium.net/go/mautrix/id"

	"steward/store/record"
)

// ResolveAlias asks the homeserver which room has an alias. The id is empty if none has.
func (b *Bot) ResolveAlias(ctx context.Context, alias string) (record.RoomID, error) {
	s := b.session.Load()
	if s == nil {
		return "", errors.New("the bot is not logged in")
	}
	found, err := s.client.ResolveAlias(zerolog.Nop().WithContext(ctx), id.RoomAlias(alias))
	switch {
	case refused(err):
		return "", nil
	case err != nil:
		return "", fmt.Errorf("ask the homeserver: %w", err)
	case found == nil:
		return "", errMalformed
	}
	return record.RoomID(found.RoomID), nil
}
