//go:build goolm

package bot_test

import (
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
	server := bottest.NewServer(t, bottest.Options{TokenLifetime: 2 * time.Second})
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
	r.proxy.Always(pathHas("/refresh"), expired)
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
	mend := r.failWrite("UPDATE OF token ON account", "ROLLBACK")
	r.proxy.Next(isSend, expired)
	r.ask(room, "1")
	assert.Contains(t, r.logged(), "store the access token")
	assert.Equal(t, first.Refresh, r.stored().Refresh)

	mend()
	r.proxy.Next(isSend, expired)
	r.ask(room, "2")
	assert.NotEqual(t, first.Refresh, r.stored().Refresh, "the stored refresh token is still good")
	assert.Len(t, r.proxy.Requests(pathHas("/login")), 1)
}
