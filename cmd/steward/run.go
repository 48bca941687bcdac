package main

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"runtime/debug"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"steward/bot"
	"steward/cmd/internal/config"
	"steward/harness"
	"steward/harness/api"
	"steward/harness/compact"
	"steward/harness/mcp"
	"steward/harness/memory"
	"steward/harness/route"
	"steward/harness/sandbox"
	"steward/harness/schedule"
	"steward/harness/secret"
	"steward/harness/skill"
	"steward/harness/task"
	"steward/harness/wait"
	"steward/harness/worker"
	"steward/store"
	"steward/store/record"
)

// gcPercent is lower than Go's default, since the live heap is a few megabytes and so cheap to collect.
const gcPercent = 40

// run serves until ctx ends.
func run(ctx context.Context, configFile string) error {
	if err := bot.CheckBuild(); err != nil {
		return err
	}
	cfg, err := config.Load(configFile)
	if err != nil {
		return err
	}
	if err := cfg.CreateAPIToken(); err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	log := newLogger(cfg.LogLevel, cfg.Masker())
	if err := serve(log.WithContext(ctx), cfg); err != nil {
		return errors.New(cfg.Masker().Mask(err.Error()))
	}
	log.Info().Msg("Stopped")
	return nil
}

func serve(ctx context.Context, cfg *config.Config) (err error) {
	db, err := store.Open(cfg.DataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	box, err := sandbox.New(cfg.SandboxOptions())
	if err != nil {
		return err
	}
	var listener net.Listener
	if cfg.API.Listen != "" {
		if listener, err = api.Listen(cfg.API.Listen); err != nil {
			return err
		}
	}
	zerolog.Ctx(ctx).Info().Str("version", version).Str("data", cfg.DataDir).Str("sandbox", string(box.Mode())).Msg("Starting")

	var b *bot.Bot
	shift, err := nightShift(ctx, cfg, box, func(ctx context.Context, room string) (record.RoomID, error) { return b.Join(ctx, room) })
	if err != nil {
		return err
	}
	runs := api.NewRuns()
	servers := mcp.New(version, cfg.MCPOptions()...)
	router := route.New(cfg.RouteOptions())
	h := harness.New(db, cfg.HarnessOptions(router),
		router.Feature(),
		compact.New(),
		tools(ctx, cfg, box),
		task.New(),
		worker.New(cfg.Workers),
		wait.New(cfg.Runner(box)),
		schedule.New(),
		runs.Feature(),
		servers.Feature(),
		schedule.Heartbeat(cfg.Workspace(), cfg.Heartbeat.Every),
		shift,
		memory.Instructions(cfg.Workspace()), // these three are in the prompt, in order of how seldom they change
		skill.New(cfg.Workspace()),
		memory.New(),
	)
	b = bot.New(h, cfg.BotOptions())
	router.Resolve = b.ResolveAlias
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.Run(ctx) })
	group.Go(func() error { return b.Run(ctx) })
	group.Go(func() error { servers.Run(ctx); return nil })
	if listener != nil {
		group.Go(func() error { return apiServer(h, b, runs, cfg.API.Token).Serve(ctx, listener) })
	}
	return group.Wait()
}

// newLogger writes JSON to standard error, or readable lines if that is a terminal.
func newLogger(level zerolog.Level, secrets *secret.Masker) zerolog.Logger {
	var out io.Writer = os.Stderr
	if isatty.IsTerminal(os.Stderr.Fd()) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly}
	}
	return zerolog.New(zerolog.SyncWriter(secrets.Writer(out))).Level(level).With().Timestamp().Logger()
}
