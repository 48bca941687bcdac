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
	mend := r.failWrite("INSERT ON inputs", "ROLLBACK")
	r.ann.Say(room, "Q1")
	r.awaitLog(writeFailed)
	r.stop()
	r.launch()
	mend()
	r.ask(room, "2")
	require.Equal(t, "A1 A2", strings.Join(r.said(room), " "))
}
