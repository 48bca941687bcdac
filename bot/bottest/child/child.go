// Package child installs and runs the programs that tests and cmd/lab need beside them.
package child

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	stopGrace    = 10 * time.Second
	pollInterval = 50 * time.Millisecond
	logTailLines = 20
)

// Process is a running program. It has a process group of its own, so Ctrl-C reaches only its owner,
// who stops things in order. On Linux it dies with its owner, however that ends.
type Process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

// Start starts cmd, with its output in a new file at log.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	file, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = file, file, attributes()
	p := &Process{cmd: cmd, log: log, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		defer close(p.done)
		// The kernel ties the child to the thread that started it, so that thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // Ended reports the outcome.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Run runs cmd to its end, or until ctx ends. Its error quotes the end of the log.
func Run(ctx context.Context, cmd *exec.Cmd, log string) error {
	p, err := Start(cmd, log)
	if err != nil {
		return err
	}
	defer p.Stop()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.done:
	}
	if !cmd.ProcessState.Success() {
		return p.Ended()
	}
	return nil
}

// PID is the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ended waits for the process to end, and says how it did, with the end of its log.
func (p *Process) Ended() error {
	<-p.done
	text, _ := os.ReadFile(p.log) // The exit status is worth reporting without it.
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
	return fmt.Errorf("%s ended (%s):\n%s", p.cmd.Path, p.cmd.ProcessState, tail)
}

// Stop asks the process to end, kills it if it is slow to, and waits for it. It is safe to repeat.
func (p *Process) Stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // It fails only if the process has ended.
	kill := time.AfterFunc(stopGrace, func() { _ = p.cmd.Process.Kill() })
	defer kill.Stop()
	<-p.done
}

// Kill ends the process with SIGKILL, and waits for it.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has ended.
	<-p.done
}

// AwaitServing waits until a GET of url succeeds. It fails as soon as the process ends.
func (p *Process) AwaitServing(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	for {
		if response, err := http.DefaultClient.Do(request); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", url, context.Cause(ctx))
		case <-p.done:
			return p.Ended()
		case <-time.After(pollInterval):
		}
	}
}

// FreePort returns a loopback port that nothing listens on now.
func FreePort() (string, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}
