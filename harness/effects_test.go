package harness

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"steward/store"
)

func TestAWriteThatKeepsFailingIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := store.Open(t.TempDir())
		require.NoError(t, err)
		defer s.Close()
		h := New(s, Options{Location: time.UTC})
		h.work = newWork(t.Context())
		close(h.started)
		var log strings.Builder
		attempts := 0
		require.True(t, h.insist(zerolog.New(&log).WithContext(t.Context()), func(*Tx) error {
			if attempts++; attempts <= 100 {
				return errors.New("the disk is full")
			}
			return nil
		}))
		require.Equal(t, 1, strings.Count(log.String(), "the disk is full"))
	})
}
