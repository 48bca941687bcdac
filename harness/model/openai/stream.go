package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"steward/harness/model"
	"steward/harness/model/internal/wire"
	"steward/store/record"
)

// chunk is one event. It is looser than the library's type, which fails on what some servers send.
type chunk struct {
	Choices []struct {
		Delta        delta            `json:"delta"`
		FinishReason api.FinishReason `json:"finish_reason"`
	} `json:"choices"`
	Usage *api.Usage `json:"usage"`
}

type delta struct {
	Content   content    `json:"content"`
	Refusal   string     `json:"refusal"`
	Reasoning *string    `json:"reasoning_content"`
	Calls     []fragment `json:"tool_calls"`
}

// fragment is a piece of a tool call.
type fragment struct {
	Index    int    `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string  `json:"name"`
		Arguments literal `json:"arguments"`
	} `json:"function"`
	Extra literal `json:"extra_content"`
}

// content is text. Mistral's reasoning models send it as a list of parts, with their thinking among them.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	value := gjson.ParseBytes(data)
	*c = content(value.Str)
	for _, part := range value.Get(`#(type=="text")#.text`).Array() {
		*c += content(part.Str)
	}
	return nil
}

// literal is JSON text, whether it was sent in a string or as itself.
type literal string

func (l *literal) UnmarshalJSON(data []byte) error {
	*l = literal(gjson.ParseBytes(data).String())
	return nil
}

// call is a tool call that is still arriving.
type call struct {
	index           int
	id, name, extra string
	arguments       strings.Builder
}

// stream puts a reply together from what arrived. The finish reason never decides whether there are calls.
type stream struct {
	text      strings.Builder
	reasoning strings.Builder
	reasoned  bool // reasoning_content was sent, if only an empty one
	calls     []*call
	repeats   bool // the server repeats a call's name, so a fragment with only that begins nothing
	finish    api.FinishReason
	usage     record.Usage
	size      wire.Size
	draft     draft
}

func (s *stream) Finished() bool { return s.finish != "" }

func (s *stream) Receive(data string) (bool, error) {
	if strings.TrimSpace(data) == "[DONE]" {
		return true, nil
	}
	var c chunk
	if err := json.Unmarshal([]byte(data), &c); err != nil {
		return false, wire.Unreadable(err)
	}
	if c.Usage != nil {
		cached := cmp.Or(c.Usage.PromptTokensDetails, &api.PromptTokensDetails{}).CachedTokens
		s.usage = record.Usage{Input: max(c.Usage.PromptTokens-cached, 0), Cached: cached, Output: c.Usage.CompletionTokens}
	}
	if len(c.Choices) == 0 {
		return false, nil
	}
	s.finish = cmp.Or(c.Choices[0].FinishReason, s.finish)
	return false, s.add(c.Choices[0].Delta)
}

func (s *stream) add(d delta) error {
	text, reasoning := string(d.Content)+d.Refusal, ""
	if d.Reasoning != nil {
		s.reasoned, reasoning = true, *d.Reasoning
	}
	s.text.WriteString(text)
	s.draft.grow(s.text.String())
	s.reasoning.WriteString(reasoning)
	for _, f := range d.Calls {
		name, arguments, extra := f.Function.Name, string(f.Function.Arguments), string(f.Extra)
		if f.ID+name+arguments+extra == "" {
			continue
		}
		c := s.callOf(f)
		s.repeats = s.repeats || name != "" && c.name != ""
		c.id, c.name, c.extra = cmp.Or(c.id, f.ID), cmp.Or(c.name, name), cmp.Or(extra, c.extra)
		c.arguments.WriteString(arguments)
		if err := s.size.Add(len(s.calls), f.ID, name, arguments, extra); err != nil {
			return err
		}
	}
	return s.size.Add(len(s.calls), text, reasoning)
}

// callOf finds or begins the call that a fragment belongs to. Neither index nor id can be trusted alone:
// either may be missing or the same for every call.
func (s *stream) callOf(f fragment) *call {
	var found *call
	for _, c := range slices.Backward(s.calls) {
		if c.index == f.Index && (found == nil || f.ID != "" && c.id == f.ID && found.id != f.ID) {
			found = c
		}
	}
	if found == nil || s.beginsAfter(f, found) {
		found = &call{index: f.Index}
		s.calls = append(s.calls, found)
	}
	return found
}

// beginsAfter reports whether a fragment begins a new call at the index of c. Some servers repeat the name in every fragment.
func (s *stream) beginsAfter(f fragment, c *call) bool {
	switch {
	case f.Function.Name == "" || c.name == "":
		return false
	case f.Function.Name != c.name, f.ID != "" && c.id != "" && f.ID != c.id:
		return true
	default:
		return (f.Function.Arguments != "" || c.id == "" && !s.repeats) && wire.IsObject(c.arguments.String())
	}
}

func (s *stream) reply() (model.Reply, error) {
	reply := model.Reply{Text: withoutThinking(s.text.String()), Usage: s.usage}
	switch s.finish {
	case api.FinishReasonContentFilter:
		return model.Reply{}, wire.Filtered()
	case "error", "abort", "insufficient_system_resource":
		return model.Reply{}, wire.Aborted(string(s.finish))
	case api.FinishReasonLength, "model_length":
		reply.CutOff = true
	default:
	}
	kept := opaque{Extras: map[int]string{}}
	if s.reasoned {
		kept.Reasoning = new(s.reasoning.String())
	}
	for i, c := range s.calls {
		reply.Calls = append(reply.Calls, wire.Call(c.id, c.name, c.arguments.String(), reply.CutOff && i == len(s.calls)-1))
		if wire.IsObject(c.extra) {
			kept.Extras[i] = c.extra
		}
	}
	if s.reasoned || len(kept.Extras) > 0 {
		reply.Opaque, _ = json.Marshal(kept) // Strings always encode.
	}
	return reply, nil
}

// The tags around reasoning.
const (
	opening     = "<think>"
	closing     = "</think>"
	closingLine = "\n" + closing + "\n"
)

// untagged reports whether the text began with reasoning that no tag announced.
func (s *stream) untagged() bool {
	text := s.text.String()
	return !strings.HasPrefix(strings.TrimSpace(text), opening) && withoutThinking(text) != text
}

// withoutThinking removes the reasoning that some models put ahead of their text. A tag anywhere else is text.
func withoutThinking(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), opening) {
		_, answer, _ := strings.Cut(text, closing)
		return strings.TrimSpace(answer)
	}
	// Where the chat template holds the opening tag, only the closing one arrives, on a line of its own.
	before, answer, found := strings.Cut("\n"+strings.TrimLeftFunc(text, unicode.IsSpace)+"\n", closingLine)
	inCode := strings.Count(before, "```")%2 == 1
	if found && !inCode && !strings.Contains(before, opening) {
		return strings.TrimSpace(answer)
	}
	return text
}
