//go:build goolm

package main

import (
	"testing"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/id"

	"steward/bot/bottest"
)

func TestAReminderArrivesOnceAcrossKills(t *testing.T) {
	s := newSite(t, bottest.Encrypted, "")
	s.start()
	s.order("!pause") // so that it cannot arrive before the kill
	require.Contains(t, s.order("!schedule in 1s remind me to stretch"), "Reminder 1")
	s.kill()

	s.start()
	s.order("!resume")
	require.Equal(t, []id.UserID{s.ann.ID}, s.await("Reminder for").Mentions)
	s.kill()

	s.start()
	s.order("!schedule in 1s Say hello.")
	s.model.Expect("Say hello.").Say("Hello.")
	require.Empty(t, s.await("Hello.").Mentions)
	require.Equal(t, []string{"Reminder for `" + string(s.ann.ID) + "`:\nstretch", "Hello."}, s.answers())
}
