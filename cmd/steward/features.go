package main

import (
	"context"

	"github.com/rs/zerolog"

	"steward/cmd/internal/config"
	"steward/harness"
	"steward/harness/activity"
	"steward/harness/compact"
	"steward/harness/memory"
	"steward/harness/night"
	"steward/harness/sandbox"
	"steward/harness/schedule"
	"steward/harness/sendfile"
	"steward/harness/skill"
	"steward/harness/task"
	"steward/harness/upkeep"
	"steward/harness/wait"
	"steward/harness/worker"
	"steward/store/record"
)

// features is all that the harness is given to do under a config, in the order of !help and !status.
func (s *service) features(ctx context.Context, cfg *config.Config) ([]harness.Feature, error) {
	box, err := sandbox.New(cfg.SandboxOptions())
	if err != nil {
		return nil, err
	}
	options := cfg.NightOptions()
	options.Unconfined, options.Log = box.Unconfined(), *zerolog.Ctx(ctx)
	options.Join = func(ctx context.Context, room string) (record.RoomID, error) { return s.bot.Join(ctx, room) }
	shift, err := night.New(options)
	if err != nil {
		return nil, err
	}
	features := []harness.Feature{
		sendfile.New(cfg.Workspace(), cfg.Masker()),
		activity.New(),
		task.New(),
		worker.New(cfg.Workers),
		wait.New(cfg.Runner(box)),
		schedule.New(),
		schedule.Heartbeat(cfg.Workspace(), cfg.Heartbeat.Every),
		shift,
		s.router.Feature(),
		compact.New(),
		memory.Instructions(cfg.Workspace()), // these three are in the prompt, in order of how seldom they change
		skill.New(cfg.Workspace()),
		memory.New(),
		tools(cfg, box),
		s.servers.Feature(),
		s.runs.Feature(),
		s.meter.Feature(),
		upkeep.New(cfg.Workspace()),
		s.reloadCommand(),
	}
	return append(features, warnOfWithheld(ctx, withheld(cfg.UserTools, features))), nil
}
