//go:build goolm

package bot_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"

	"steward/bot/bottest"
)

func TestExpiringTokensAreRenewed(t *testing.T) {
	t.Parallel()
	server, err := bottest.Start(t.Context(), bottest.Options{TokenLifetime: 2 * time.Second})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	r := newRigOn(t, server)
	r.start()
	room, first := r.room(bottest.Encrypted), r.stored()
	require.NotEmpty(t, first.Refresh)
	awaitExpiry := func(token string) {
		client, err := mautrix.NewClient(server.URL, r.account.ID, token)
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			_, err := client.Whoami(t.Context())
			return err != nil
		}, bottest.Deadline, 100*time.Millisecond)
	}

	// While the sync waits, so that a send meets the expiry. The first renewal's reply is lost.
	r.ask(room, "1")
	r.proxy.Next(pathHas("/refresh"), bottest.LoseReply())
	awaitExpiry(r.stored().Token)
	r.post(room, message("A2"))
	r.answer(room, "A2")
	assert.Equal(t, 1, strings.Count(r.logged(), "Logged in"))

	// While the bot is down.
	r.awaitUnsent(0)
	token := r.stored().Token
	r.stop()
	awaitExpiry(token)
	r.start()
	r.ask(room, "3")
	assert.Len(t, r.proxy.Requests(pathHas("/login")), 1)

	// The refresh token has run out too.
	r.always(pathHas("/refresh"), bottest.Refuse(http.StatusUnauthorized, `{"errcode":"M_UNKNOWN_TOKEN","soft_logout":true}`))
	awaitExpiry(r.stored().Token)
	r.ask(room, "4")
	r.awaitRequests(2, pathHas("/login"))
	assert.Equal(t, first.Device, r.stored().Device)
	assert.Equal(t, []string{"A1", "A2", "A3", "A4"}, r.said(room))

	r.options.Password, r.options.AccessToken = "", first.Token
	assert.ErrorContains(t, r.failure(), "set a new one that does not expire")
}

func TestATokenThatCannotBeStoredIsNotUsed(t *testing.T) {
	r := newRig(t)
	r.start()
	room, first := r.room(bottest.Plain), r.stored()
	_, err := r.store.DB().Exec(`CREATE TRIGGER full BEFORE UPDATE OF token ON account BEGIN SELECT raise(ROLLBACK, 'disk full'); END`)
	require.NoError(t, err)
	r.proxy.Next(isSend, bottest.Refuse(http.StatusUnauthorized, `{"errcode":"M_UNKNOWN_TOKEN","soft_logout":true}`))
	r.ask(room, "1")
	assert.Contains(t, r.logged(), "store the access token")
	assert.Equal(t, first.Refresh, r.stored().Refresh)

	_, err = r.store.DB().Exec(`DROP TRIGGER full`)
	require.NoError(t, err)
	r.proxy.Next(isSend, bottest.Refuse(http.StatusUnauthorized, `{"errcode":"M_UNKNOWN_TOKEN","soft_logout":true}`))
	r.ask(room, "2")
	assert.NotEqual(t, first.Refresh, r.stored().Refresh, "the stored refresh token is still good")
	assert.Len(t, r.proxy.Requests(pathHas("/login")), 1)
}
