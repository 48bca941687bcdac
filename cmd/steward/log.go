package main

import (
	"context"
	"io"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"

	"steward/cmd/internal/config"
	"steward/harness/secret"
)

// processLog writes JSON to standard error, or readable lines if that is a terminal, without the config's secrets.
type processLog struct {
	mu      sync.Mutex
	out     io.Writer
	secrets *secret.Masker
}

func newLog(cfg *config.Config) *processLog {
	l := &processLog{out: os.Stderr}
	if isatty.IsTerminal(os.Stderr.Fd()) {
		l.out = zerolog.ConsoleWriter{Out: os.Stderr, TimeFormat: time.TimeOnly}
	}
	l.configure(cfg)
	return l
}

func (l *processLog) configure(cfg *config.Config) {
	zerolog.SetGlobalLevel(cfg.LogLevel)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = cfg.Masker()
}

func (l *processLog) attach(ctx context.Context) context.Context {
	return zerolog.New(l).With().Timestamp().Logger().WithContext(ctx)
}

func (l *processLog) mask(text string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.secrets.Mask(text)
}

// Write takes one whole record.
func (l *processLog) Write(record []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := io.WriteString(l.out, l.secrets.Mask(string(record)))
	return len(record), err
}
