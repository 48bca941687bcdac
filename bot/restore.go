package bot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"steward/harness"
	"steward/store"
	"steward/store/record"
)

const restoredText = "I was restored from a backup. I remember nothing since it was taken, and do not answer what was said before now."

var errRestoredToken = setupError{errors.New(
	"the data folder comes from a backup, whose device cannot be used again: set password, or an access_token from a new login")}

// needsNewLogin reports whether the only login in the options is that of a restored account's device.
func (o Options) needsNewLogin(account store.Account) bool {
	return account.Restored() && o.Password == "" && o.AccessToken == account.Token
}

// startOver makes a restored account's next login like a first one. The bot may have gone on after the backup,
// so the device's keys, the marks of outputs and the sync token may all have been used: with them it would not be
// understood, the server would drop its messages as repeats, and it would carry out old requests again.
func (s *session) startOver(ctx context.Context, began time.Time) error {
	if s.options.needsNewLogin(s.account) {
		return errRestoredToken
	}
	if err := s.connect(grant{access: s.account.Token, refresh: s.account.Refresh}); err != nil {
		return err
	}
	if _, err := s.client.Logout(ctx); err != nil && !loggedOut(err) {
		return fmt.Errorf("remove the backup's device: %w", err)
	}
	s.log.Warn().Str("device", s.account.Device).Msg("Restored from a backup; replacing the device")
	s.account = store.Account{User: s.account.User, Origin: rand.Text(), Began: began}
	return s.harness.Update(func(tx *harness.Tx) error {
		if err := errors.Join(tx.PutAccount(s.account), tx.ForgetKeyState()); err != nil {
			return err
		}
		home, err := tx.Home()
		if err != nil || home == 0 {
			return err
		}
		return tx.Post(record.Output{Kind: record.Remark, Address: record.Address{Room: home}, Text: restoredText})
	})
}
