package openai

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness/model"
	"steward/harness/model/internal/wiretest"
	"steward/store/record"
)

func (s *stream) assemble(events []string) (model.Reply, error) {
	for _, event := range events {
		if _, err := s.Receive(event); err != nil {
			return model.Reply{}, err
		}
	}
	return s.reply()
}

func FuzzText(f *testing.F) {
	for _, text := range []string{
		"Hi é😀", "\n<think>hm</think>\n\nHi", "hm\n</think>\nHi", "</think>\nHi", "```\n</think>\n```", "a <think>\n</think>\nb",
		" </think>\n</think>\nHi",
	} {
		f.Add(text, []byte{1, 2, 3, 1, 1, 5}, false)
		f.Add(text, []byte{4, 0, 7}, true)
	}
	f.Fuzz(func(t *testing.T, text string, sizes []byte, knownUntagged bool) {
		text = string([]rune(text))
		var events, drafts []string
		for _, piece := range wiretest.Pieces(text, sizes) {
			events = append(events, saying(piece))
		}
		s := stream{draft: draft{thinking: knownUntagged, show: func(shown string) { drafts = append(drafts, shown) }}}
		reply, err := s.assemble(events)
		require.NoError(t, err)
		require.Equal(t, withoutThinking(text), reply.Text)
		if !strings.Contains(text, "think>") {
			require.Equal(t, text, reply.Text)
		}
		if s.untagged() && !knownUntagged { // Such reasoning looks like text until it ends.
			return
		}
		for _, shown := range drafts {
			require.True(t, strings.HasPrefix(strings.TrimSpace(reply.Text), strings.TrimSpace(shown)), "%q is drafted for %q", shown, reply.Text)
		}
	})
}

// FuzzCalls sends two calls in each of the ways that servers have.
func FuzzCalls(f *testing.F) {
	for dialect := range byte(32) {
		f.Add("ls", `echo "}{"`, []byte{3, 0, 1, 9}, dialect)
		f.Add("", "", []byte{15}, dialect) // It ends in a fragment with no arguments.
	}
	f.Fuzz(func(t *testing.T, first, second string, sizes []byte, dialect byte) {
		indexed, withID, repeatsID, repeatsName, sameTool := dialect&1 != 0, dialect&2 != 0, dialect&4 != 0, dialect&8 != 0, dialect&16 != 0
		var events []string
		var want []record.ToolCall
		for i, value := range []string{first, second} {
			call, index := record.ToolCall{Name: "shell", Arguments: `{"a":{"b":` + wiretest.JSON(value) + `}}`}, 0
			if indexed {
				index = i
			}
			if withID {
				call.ID = fmt.Sprint("id", i)
			}
			if !sameTool {
				call.Name += fmt.Sprint(i)
			}
			want = append(want, call)
			for _, piece := range append([]string{""}, wiretest.Pieces(call.Arguments, sizes)...) {
				events = append(events, calling(fmt.Sprintf(`"index":%d,"id":%q,`, index, call.ID), call.Name, piece))
				if !repeatsID {
					call.ID = ""
				}
				if !repeatsName {
					call.Name = ""
				}
			}
		}
		reply, err := new(stream).assemble(events)
		require.NoError(t, err)
		require.Equal(t, want, reply.Calls)
	})
}

func FuzzEvents(f *testing.F) {
	f.Add(strings.Join([]string{
		saying("a"), changing(`{"content":[{"type":"text","text":"b"}],"reasoning_content":"hm"}`), calling(`"index":1,"id":"a",`, "shell", "{"),
		changing(`{"tool_calls":[{"function":{"name":"t","arguments":{"a":1}},"extra_content":{"k":1}}]}`), ending("length"),
		`{"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":4}}}`, done,
	}, "\n"))
	f.Fuzz(func(t *testing.T, events string) {
		reply, err := new(stream).assemble(strings.Split(events, "\n"))
		wiretest.CheckOutcome(t, reply, err)
	})
}
