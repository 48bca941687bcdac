package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// grace is how long a supervisor may take to clear up before it is killed.
const grace = 10 * time.Second

// plan is all that a supervisor is told. It goes through a pipe, since arguments are public and the command's
// environment must not steer the supervisor.
type plan struct {
	kernel
	Reach    reach
	Argv     []string
	Env      []string
	Dir      string
	Network  bool
	Nice     bool
	HostTemp string // where a temporary folder can be made
}

// launch runs a supervisor to its end. Its standard input is a lifeline, which cancellation closes, and so does
// the bot's death. Its fourth file carries the reason, if it cannot start the command.
func (s *Sandbox) launch(ctx context.Context, k kernel, command Command) (int, error) {
	p := plan{
		kernel: k, Reach: s.reach, Argv: command.Argv, Env: slices.Concat(s.env, command.Env),
		Dir: command.Dir, Network: command.Network, Nice: s.nice, HostTemp: absolute(os.TempDir()),
	}
	if !filepath.IsAbs(p.Dir) {
		p.Dir = filepath.Join(s.workspace, p.Dir)
	}
	program, err := Self()
	if err != nil {
		return 0, err
	}
	complaints, complain, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer complaints.Close()

	supervisor := exec.CommandContext(ctx, program)
	supervisor.Args, supervisor.Env = []string{supervisorName}, []string{}
	supervisor.Stdout, supervisor.Stderr = command.Stdout, command.Stderr
	supervisor.ExtraFiles = []*os.File{complain}
	supervisor.SysProcAttr = p.attributes()
	supervisor.WaitDelay = grace
	err = errors.Join(brief(supervisor, p), complain.Close())
	if supervisor.Process != nil {
		err = supervisor.Wait()
	}

	complaint, _ := io.ReadAll(complaints)
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case len(complaint) > 0:
		return 0, fmt.Errorf("cannot start the command: %s", complaint)
	case errors.As(err, &exit) && exit.Exited():
		return exit.ExitCode(), nil
	case err != nil:
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	return 0, nil
}

// brief starts the supervisor and sends it the plan.
func brief(supervisor *exec.Cmd, p plan) error {
	lifeline, err := supervisor.StdinPipe()
	if err != nil {
		return err
	}
	supervisor.Cancel = lifeline.Close
	if err := supervisor.Start(); err != nil {
		return err
	}
	return json.NewEncoder(lifeline).Encode(p)
}

// Self is the running program: on Linux, even after an upgrade has replaced its file.
func Self() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}
