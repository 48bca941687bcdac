package main

import (
	"context"

	"github.com/rs/zerolog"

	"steward/cmd/internal/config"
	"steward/harness"
	"steward/harness/night"
	"steward/harness/sandbox"
	"steward/store/record"
)

func nightShift(
	ctx context.Context, cfg *config.Config, box *sandbox.Sandbox, join func(context.Context, string) (record.RoomID, error),
) (harness.Feature, error) {
	options := cfg.NightOptions()
	options.Unconfined, options.Join, options.Log = box.Unconfined(), join, *zerolog.Ctx(ctx)
	return night.New(options)
}
