package main

import (
	"errors"
	"time"

	"steward/bot"
	"steward/harness"
	"steward/harness/api"
	"steward/harness/wait"
)

// staleSync is four times the longest gap between a healthy bot's syncs.
const staleSync = 2 * time.Minute

func apiServer(h *harness.Harness, b *bot.Bot, runs *api.Runs, token string) *api.Server {
	health := func() error {
		if _, err := h.Store().Settings(); err != nil {
			return errors.New("the database cannot be read")
		}
		if time.Since(b.LastSync()) > staleSync {
			return errors.New("there has been no recent sync with the homeserver")
		}
		return nil
	}
	return &api.Server{Harness: h, Runs: runs, Token: token, Resolve: b.ResolveAlias, Wake: wait.Wake, Health: health}
}
