package main

import (
	"context"
	"slices"

	"github.com/rs/zerolog"

	"steward/cmd/internal/config"
	"steward/harness"
	"steward/harness/sandbox"
	"steward/harness/tool/builtin"
	"steward/harness/tool/web"
)

// tools is the built-in tools, each with who may be offered it.
func tools(ctx context.Context, cfg *config.Config, box *sandbox.Sandbox) harness.Feature {
	offers := []harness.Offer{harness.Plain(builtin.Shell(cfg.Runner(box)), harness.Admins)}
	for _, t := range builtin.Files(cfg.Workspace(), cfg.Masker()) {
		// Whoever can write a file can leave orders for the heartbeat, or a hook for the next command.
		audience := harness.Admins
		if t.Spec().Name == "read_file" {
			audience = harness.Listed
		}
		offers = append(offers, harness.Plain(t, audience))
	}
	offers = append(offers,
		harness.Plain(builtin.Silent(), harness.Everyone),
		harness.Plain(web.Fetch(web.FetchOptions{Allow: cfg.Fetch.Allow}), harness.Listed))
	if s := cfg.Search; s.Kind != "" {
		offers = append(offers, harness.Plain(web.Search(web.SearchOptions{Kind: s.Kind, URL: s.URL, APIKey: s.APIKey}), harness.Listed))
	}
	for _, o := range offers {
		if o.To == harness.Admins && slices.Contains(cfg.UserTools, o.Spec.Name) {
			zerolog.Ctx(ctx).Warn().Str("tool", o.Spec.Name).Msg("user_tools names a tool that can lead to a command; users do not get it")
		}
	}
	return harness.Feature{Tools: offers, Status: func(*harness.Tx) (string, error) { return sandboxStatus(cfg, box), nil }}
}

func sandboxStatus(cfg *config.Config, box *sandbox.Sandbox) string {
	switch {
	case !cfg.Sandbox.Enabled:
		return "Sandbox: off"
	case box.Unconfined() != "":
		return "Sandbox: none on this system, so every command needs an approval"
	}
	return "Sandbox: " + string(box.Mode())
}
