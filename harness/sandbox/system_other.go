//go:build !linux

package sandbox

import (
	"fmt"
	"runtime"
	"syscall"
)

func (*Sandbox) probe() (kernel, error) {
	return kernel{Mode: None}, fmt.Errorf("the sandbox needs Linux, and this is %s", runtime.GOOS)
}

func (plan) attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func (plan) prepare() error { return nil }

func (plan) confineThread(string) error { return nil }

// endTree ends the command's process group. Only Linux can follow a process that left it.
func (plan) endTree(command int) { _ = syscall.Kill(-command, syscall.SIGKILL) }
