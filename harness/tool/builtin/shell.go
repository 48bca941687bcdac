package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"steward/harness/model"
	"steward/harness/sandbox"
	"steward/harness/secret"
	"steward/harness/tool"
)

const (
	defaultTimeout = "10m"
	maxTimeout     = "24h"
)

var errTimeout = errors.New("timed out")

type shellArgs struct {
	Command string `json:"command"`
	Timeout string `json:"timeout"`
	Network bool   `json:"network"`
}

type shell struct {
	box    *sandbox.Sandbox
	masker *secret.Masker
}

// Shell is the tool that runs a command in box. Secrets are masked before its output is cut or saved.
func Shell(box *sandbox.Sandbox, masker *secret.Masker) tool.Tool {
	return tool.New(model.Tool{
		Name:        "shell",
		Description: "Run a shell command in the workspace, sandboxed, without network. Its processes and $TMPDIR end with it.",
		Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"},` +
			`"timeout":{"type":"string","description":"like 90s; default ` + defaultTimeout + `, max ` + maxTimeout + `"}},` +
			`"required":["command"]}`),
	}, shell{box, masker}.run)
}

func (s shell) run(ctx context.Context, _ tool.Call, args shellArgs) (tool.Result, error) {
	if strings.TrimSpace(args.Command) == "" {
		return tool.Result{}, errors.New("command is empty")
	}
	timeout, err := parseTimeout(args.Timeout)
	if err != nil {
		return tool.Result{}, err
	}
	if args.Network {
		return tool.Result{Text: "Network access is not available to commands.", Failed: true}, nil
	}
	return s.execute(ctx, sandbox.Command{Argv: sandbox.Script(args.Command)}, timeout)
}

// execute runs a command that has all the grants it needs.
func (s shell) execute(ctx context.Context, command sandbox.Command, timeout time.Duration) (tool.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout)
	defer cancel()
	out := &output{workspace: workspace(s.box.Workspace())}
	masked := s.masker.Writer(out)
	command.Stdout, command.Stderr = masked, masked
	status, err := s.box.Run(ctx, command)
	err = errors.Join(err, masked.Close())
	text := out.finish()

	var ending string
	switch {
	case errors.Is(err, errTimeout):
		ending = fmt.Sprintf("Stopped after %s. Set a longer timeout if it needs one.", str2duration.String(timeout))
	case err != nil:
		return tool.Result{}, err
	case status != 0:
		ending = fmt.Sprintf("Exit status %d.", status)
	}
	notes := slices.DeleteFunc([]string{ending, s.box.Advice(command, text)}, func(note string) bool { return note == "" })
	for _, note := range notes {
		text = withNote(text, note)
	}
	return tool.Result{Text: cmp.Or(text, "[No output.]"), Failed: ending != ""}, nil
}

func parseTimeout(text string) (time.Duration, error) {
	limit, _ := str2duration.ParseDuration(maxTimeout)
	timeout, err := str2duration.ParseDuration(cmp.Or(text, defaultTimeout))
	if err != nil || timeout <= 0 || timeout > limit {
		return 0, fmt.Errorf("timeout must be a duration such as 90s or 2h, and at most %s", maxTimeout)
	}
	return timeout, nil
}
