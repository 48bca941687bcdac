//go:build goolm

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"steward/harness/harnesstest"
)

func shell(command string) (tool, arguments string) {
	quoted, _ := json.Marshal(command)
	return "shell", `{"command":` + string(quoted) + `}`
}

func networked(command string) (tool, arguments string) {
	quoted, _ := json.Marshal(command)
	return "shell", `{"network":true,"command":` + string(quoted) + `}`
}

func toolNames(request *harnesstest.Request) (names []string) {
	for _, offered := range request.Tools {
		names = append(names, offered.Function.Name)
	}
	return names
}

// expectAll takes as many requests as there are texts, in any order, and returns them in the order of the texts.
func (s *site) expectAll(texts ...string) []*harnesstest.Request {
	requests := make([]*harnesstest.Request, len(texts))
	for range texts {
		request := s.model.Expect("")
		for i, text := range texts {
			if strings.Contains(request.News(), text) {
				requests[i] = request
			}
		}
	}
	require.NotContains(s.t, requests, (*harnesstest.Request)(nil), "the model expected %q", texts)
	return requests
}

// heldCommand is a command that runs until the test opens it, and keeps a record of its starts and ends.
type heldCommand struct {
	*site
	name string
	pipe *os.File
}

// holdAt has the model start a heldCommand, and returns once the command runs.
func (s *site) holdAt(request *harnesstest.Request, name string) heldCommand {
	require.NoError(s.t, syscall.Mkfifo(s.workspace(name), 0o600))
	request.Call(shell(fmt.Sprintf("echo start >>%[1]s.log; cat %[1]s; echo end >>%[1]s.log", name)))
	pipe, err := os.OpenFile(s.workspace(name), os.O_WRONLY, 0) // waits for cat
	require.NoError(s.t, err)
	return heldCommand{s, name, pipe}
}

func (c heldCommand) open() {
	_, err := c.pipe.WriteString(c.name + " is done")
	require.NoError(c.t, err)
	require.NoError(c.t, c.pipe.Close())
}

func (c heldCommand) record() string {
	text, err := os.ReadFile(c.workspace(c.name + ".log"))
	require.NoError(c.t, err)
	return string(text)
}
