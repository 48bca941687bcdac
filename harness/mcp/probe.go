package mcp

import (
	"context"
	"errors"

	"steward/harness/secret"
)

var errProbed = errors.New("the server has listed its tools")

// Probe connects to a server once, with no harness, and counts the tools that it would offer.
// When it returns, nothing that it started is running.
func Probe(ctx context.Context, version string, options Options, secrets *secret.Masker) (tools int, flaws []string, err error) {
	s := newServer(options, version)
	s.secrets = func() *secret.Masker { return secrets }
	var listed bool
	err = s.connect(ctx, func(l *link) error {
		found, flawed, err := s.list(l)
		if err != nil {
			return err
		}
		tools, flaws, listed = len(found), flawed, true
		return errProbed
	})
	switch {
	case listed:
		return tools, flaws, nil
	case ctx.Err() != nil:
		return 0, nil, errors.New("it did not answer in time")
	}
	return 0, nil, errors.New(s.describe(err))
}
