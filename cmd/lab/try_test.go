//go:build goolm

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"steward/bot/bottest"
)

func TestMain(m *testing.M) { bottest.Main(m) }

// prepareTry points try at the shared homeserver, and at a model that streams whatever reply makes of the newest message.
// It checks afterwards that try left no files.
func prepareTry(t *testing.T, reply func(newest string) (delta string)) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&request)) {
			delta := reply(request.Messages[len(request.Messages)-1].Content)
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
		}
	}))
	t.Cleanup(model.Close)
	setModelVariables(t, map[string]string{"MODEL_URL": model.URL + "/v1", "MODEL_NAME": "scripted"})
	t.Setenv(bottest.URLVariable, bottest.Shared(t).URL)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Cleanup(func() {
		left, err := os.ReadDir(temp)
		require.NoError(t, err)
		assert.Empty(t, left)
	})
}

// build returns the path of a new Steward binary.
func build(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "steward")
	output, err := exec.Command("go", "build", "-tags", "goolm", "-trimpath", "-o", binary, "steward/cmd/steward").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

func TestTryFromAPipe(t *testing.T) {
	binary := build(t)

	t.Run("one line", func(t *testing.T) {
		prepareTry(t, func(string) string { return `{"content":"Hello."}` })
		var out, status bytes.Buffer
		input := "\n" + strings.Repeat("x", 70_000) + "\nhi"
		require.NoError(t, try(bottest.Context(t), binary, console{strings.NewReader(input), &out, &status}))
		assert.Equal(t, "steward> Hello.\n", out.String())
		assert.Contains(t, status.String(), "Element")
		assert.Contains(t, status.String(), "Not sent: 70000 bytes")
	})
	t.Run("lines that share an answer", func(t *testing.T) {
		prepareTry(t, func(newest string) string { return fmt.Sprintf(`{"content":%q}`, newest) })
		var out bytes.Buffer
		require.NoError(t, try(bottest.Context(t), binary, console{strings.NewReader("!help\none\ntwo\nthree\n"), &out, io.Discard}))
		assert.Contains(t, out.String(), "!status")
		assert.Regexp(t, "(?m)^three$|\\] three$", out.String())
	})
	t.Run("an answer that comes after the last line's", func(t *testing.T) { testLateAnswer(t, binary) })
}

func testLateAnswer(t *testing.T, binary string) {
	in, typed := io.Pipe()
	prepareTry(t, func(newest string) string {
		switch {
		case strings.HasSuffix(newest, "slow"):
			go func() {
				fmt.Fprintln(typed, "quick")
				typed.Close()
			}()
			arguments := `{"command":"until [ -e go-on ]; do sleep 0.05; done"}`
			return fmt.Sprintf(`{"tool_calls":[{"id":"a","type":"function","function":{"name":"shell","arguments":%q}}]}`, arguments)
		case strings.HasSuffix(newest, "quick"):
			return `{"content":"At once."}`
		}
		return `{"content":"Done."}`
	})
	printed, out := io.Pipe()
	var status bytes.Buffer
	go fmt.Fprintln(typed, "slow")
	go func() { out.CloseWithError(try(bottest.Context(t), binary, console{in, out, &status})) }()

	lines := bufio.NewReader(printed)
	first, err := lines.ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "steward> At once.\n", first)
	dir := regexp.MustCompile(`are in (.+) until`).FindStringSubmatch(status.String())[1]
	assert.NoError(t, os.WriteFile(filepath.Join(dir, "data", "workspace", "go-on"), nil, 0o600))
	rest, err := io.ReadAll(lines)
	require.NoError(t, err)
	assert.Equal(t, "steward (to \"slow\")> Done.\n", string(rest))
}

func TestTryReportsAStewardThatStops(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "steward")
	require.NoError(t, os.WriteFile(binary, []byte("#!/bin/sh\necho the cause >&2\nexit 3\n"), 0o700))
	prepareTry(t, nil)
	err := try(bottest.Context(t), binary, console{strings.NewReader("hi\n"), io.Discard, io.Discard})
	assert.ErrorContains(t, err, "(exit status 3):\nthe cause")
}
