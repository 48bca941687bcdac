//go:build goolm

package bot_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/bot/bottest"
)

func TestAMessageWhoseCommitFailedIsFetchedAgain(t *testing.T) {
	r := newRig(t)
	r.start()
	room := r.room(bottest.Plain)
	_, err := r.store.DB().Exec(`CREATE TRIGGER crash BEFORE INSERT ON inputs BEGIN SELECT raise(ROLLBACK, 'crashed'); END`)
	require.NoError(t, err)
	r.ann.Say(room, "Q1")
	r.until("the failure", func() bool { return strings.Contains(r.logged(), "crashed") })
	r.stop()
	r.launch()
	_, err = r.store.DB().Exec(`DROP TRIGGER crash`)
	require.NoError(t, err)
	r.ask(room, "2")
	require.Equal(t, "A1 A2", strings.Join(r.said(room), " "))
}
