package harnesstest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"steward/harness"
	"steward/harness/agent"
	"steward/harness/model"
	"steward/store/record"
)

var rewrite = flag.Bool("rewrite", false, "write what happens into the scenario files")

// Scenarios plays each file in testdata/*.txt to the real harness, on SQLite and a fake clock.
//
// A line that starts with "> " is a move, and the lines below it are all that must follow from it. Lines that start
// with "#" are comments. The flag -rewrite fills in what does follow. The moves:
//
//	ann [ADDRESS]: TEXT      a message or command from ann or bob (admins), or uma or ulf (users)
//	tap NAME yes|no: TEXT    that person taps the newest output in the home room that holds the text
//	aside uma [ADDRESS]: TEXT  talk that is no request. Any message's TEXT may start with a name for it, "m1=", and end with
//	                         what it replies to, " <- m1". The bot's are named as record.OwnEvent does
//	edit ann: m1=TEXT        an edit; "redact ann: m1" is a redaction, and "join ann: NAME" adds a member to the room
//	result [ADDRESS]: TEXT   background work for bob; "run" makes an API run
//	reply: TEXT              the model ends its call with text
//	work NAME...             it calls the work tool, once for each name; "net..." needs an approval
//	call TOOL: JSON          it calls another tool
//	fail, refuse, overflow   it fails for good, rejects the request, or finds it too long
//	finish NAME              that call of the work tool ends
//	wait DURATION            time passes
//	restart [DURATION]       the process dies, and starts again after that long
//	patience off             changes the options; so do "demote ADMIN", "expel USER", "rehome",
//	                         "usertools TOOL..." and "timezone ZONE"
//	write FILE: TEXT         writes a file in the workspace, with a line end for each \n
//	prompt                   shows what features have added to the newest pending call's system prompt
//
// A move of the model's is for its oldest pending call, unless the last word before the colon is that call's number: @3.
// An ADDRESS is home (the default) or other, and may name a thread on a message of the bot's: home/t.
func Scenarios(t *testing.T, features Features, runtime ...agent.Runtime) {
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			want, err := os.ReadFile(file)
			require.NoError(t, err)
			synctest.Test(t, func(t *testing.T) {
				got := NewScene(t, features, runtime...).playAll(string(want))
				if *rewrite {
					require.NoError(t, os.WriteFile(file, []byte(got), 0o644))
					return
				}
				require.Equal(t, string(want), got)
			})
		})
	}
}

// Scene plays the moves of a scenario one by one, for tests that loop. It must be made in a synctest bubble.
type Scene struct {
	*rig
	shown map[record.Place][]model.Message
}

// NewScene starts a harness with these features, which may be nil. Its runtime is one Staged model, unless one is given.
func NewScene(t *testing.T, features Features, runtime ...agent.Runtime) *Scene {
	return &Scene{newRig(t, features, runtime...), map[record.Place][]model.Message{}}
}

func (s *Scene) playAll(script string) string {
	var got strings.Builder
	for line := range strings.Lines(script) {
		move, isMove := strings.CutPrefix(line, "> ")
		if isMove || line == "\n" || strings.HasPrefix(line, "#") {
			got.WriteString(line)
		}
		if isMove {
			got.WriteString(s.Play(strings.TrimSpace(move)))
		}
	}
	return got.String()
}

// Harness is the harness since the last restart.
func (s *Scene) Harness() *harness.Harness { return s.harness }

// Play makes one move, and returns the lines that say what followed.
func (s *Scene) Play(move string) string {
	head, text, _ := strings.Cut(move, ":")
	words := strings.Fields(head)
	verb, args, text := words[0], words[1:], strings.TrimSpace(text)
	if verb == "prompt" {
		return s.addedPrompt()
	}
	if !s.playInput(verb, args, text) && !s.playTalk(verb, args, text) && !s.playModel(verb, args, text) && !s.playWorld(verb, args, text) {
		s.t.Fatalf("there is no move %q", verb)
	}
	return s.Look()
}

// Look returns the lines that say what has happened since the last move, once nothing more can.
func (s *Scene) Look() string {
	s.settle()
	n := s.takeNews()
	for _, a := range n.asked {
		require.NoError(s.t, CheckMessages(a.request.Messages))
	}
	var lines strings.Builder
	for _, line := range describe(n, s.shown) {
		lines.WriteString(strings.ReplaceAll(line, "| \n", "|\n") + "\n")
	}
	return lines.String()
}

// addedPrompt returns the lines of the system prompt from its first heading on.
func (s *Scene) addedPrompt() string {
	asks, _ := s.waiting()
	require.NotEmpty(s.t, asks, "no model call is pending")
	system := asks[len(asks)-1].request.System
	start := strings.Index(system, "\n## ")
	if start < 0 {
		return "  (nothing is added)\n"
	}
	var lines strings.Builder
	for line := range strings.Lines(system[start+1:]) {
		lines.WriteString(strings.TrimRight("  system | "+line, " \n") + "\n")
	}
	return lines.String()
}

func person(name string) record.UserID { return record.UserID("@" + name + ":x") }

func (s *Scene) playInput(verb string, args []string, text string) bool {
	address := addressOf(args)
	switch verb {
	case "ann", "bob", "uma", "ulf":
		m := said(verb, address, text)
		s.update(func(tx *harness.Tx) error {
			if command, ok := strings.CutPrefix(m.Text, "!"); ok {
				name, args, _ := strings.Cut(command, " ")
				if m.Text == text { // it has no name
					m.Event = ""
				}
				return tx.Command(m, name, args)
			}
			return tx.Receive(m)
		})
	case "tap":
		s.tap(person(args[0]), args[1] == "yes", text)
	case "result":
		s.submit(record.Origin{Kind: record.Result, Sender: bob, Address: address}, text)
	case "run":
		s.submit(record.Origin{Kind: "run", Traits: record.Foreground | record.Standalone, Address: address}, text)
	default:
		return false
	}
	return true
}

func (s *Scene) playModel(verb string, args []string, text string) bool {
	asks, _ := s.waiting()
	if last := len(args) - 1; last >= 0 && strings.HasPrefix(args[last], "@") {
		asks = slices.DeleteFunc(asks, func(a *ask) bool { return fmt.Sprint("@", a.number) != args[last] })
		args = args[:last]
	}
	var reply model.Reply
	var err error
	switch verb {
	case "reply":
		reply.Text = text
	case "work":
		for _, name := range args {
			reply.Calls = append(reply.Calls, workCall(name))
		}
	case "call":
		reply.Calls = []record.ToolCall{{Name: args[0], Arguments: text}}
	case "fail":
		err = errDown
	case "refuse":
		err = errRefused
	case "overflow":
		err = &model.Error{Cause: model.TooLong, Summary: "the request is too long for the model"}
	default:
		return false
	}
	require.NotEmpty(s.t, asks, "no such model call is pending")
	reply.Usage = record.Usage{Input: 100, Cached: 50, Output: 10}
	s.reply(asks[0], reply, err)
	return true
}

func (s *Scene) playWorld(verb string, args []string, text string) bool {
	switch verb {
	case "finish":
		s.finish(args[0])
	case "wait":
		s.pass(s.duration(args))
	case "restart":
		s.shutDown()
		time.Sleep(s.duration(args)) // the bubble's clock
		s.start()
	case "patience":
		s.options.PatienceOff = args[0] == "off"
		s.reconfigure()
	case "demote":
		s.options.Admins = slices.DeleteFunc(slices.Clone(s.options.Admins), func(u record.UserID) bool { return u == person(args[0]) })
		s.options.Users = append(slices.Clip(s.options.Users), string(person(args[0])))
		s.reconfigure()
	case "rehome":
		s.options.HomeRoom = "#elsewhere:x"
	case "expel":
		s.options.Users = slices.DeleteFunc(slices.Clone(s.options.Users), func(u string) bool { return u == string(person(args[0])) })
		s.reconfigure()
	case "usertools":
		s.options.UserTools = args
		s.reconfigure()
	case "timezone":
		zone, err := time.LoadLocation(args[0])
		require.NoError(s.t, err)
		s.options.Location = zone
		s.reconfigure()
	case "write":
		path := filepath.Join(s.workspace(), args[0])
		require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(s.t, os.WriteFile(path, []byte(strings.ReplaceAll(text, `\n`, "\n")), 0o644))
	default:
		return false
	}
	return true
}

func (s *Scene) duration(args []string) time.Duration {
	d, err := time.ParseDuration(append(args, "0s")[0])
	require.NoError(s.t, err)
	return d
}
