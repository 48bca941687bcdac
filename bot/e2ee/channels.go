//go:build goolm

package e2ee

import (
	"context"
	"fmt"

	"maunium.net/go/mautrix/crypto"
	"maunium.net/go/mautrix/id"
)

// strictChannels ends an exchange when an Olm channel cannot be stored, as on a full disk. The library only logs that.
// It would then leave the device without the room's key, or send what a restart makes it encrypt again with a used key.
type strictChannels struct{ crypto.Store }

// abortKey finds the context.CancelCauseFunc of an exchange in its context.
type abortKey struct{}

// abortable needs no cancelling of its own: it is released when ctx ends.
func abortable(ctx context.Context) context.Context {
	ctx, abort := context.WithCancelCause(ctx)
	return context.WithValue(ctx, abortKey{}, abort)
}

func abortOn(ctx context.Context, err error) error {
	if abort, exchanging := ctx.Value(abortKey{}).(context.CancelCauseFunc); exchanging && err != nil {
		abort(fmt.Errorf("store an encrypted channel: %w", err))
	}
	return err
}

func (s strictChannels) AddSession(ctx context.Context, key id.SenderKey, channel *crypto.OlmSession) error {
	return abortOn(ctx, s.Store.AddSession(ctx, key, channel))
}

func (s strictChannels) UpdateSession(ctx context.Context, key id.SenderKey, channel *crypto.OlmSession) error {
	return abortOn(ctx, s.Store.UpdateSession(ctx, key, channel))
}
