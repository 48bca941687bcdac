// Package openai speaks OpenAI's chat completions API, and bears with the servers that imitate it.
//
// Requests are the client library's types, but its transport is not used: it cannot tell a cut stream
// from a whole one, and it loses Retry-After and any error that follows a keep-alive comment.
package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	api "github.com/sashabaranov/go-openai"
	"github.com/tidwall/sjson"

	"steward/harness/model"
	"steward/harness/model/internal/wire"
)

const ownService = "https://api.openai.com"

type provider struct {
	endpoint wire.Endpoint
	blank    api.ChatCompletionRequest // what every request has
	// untagged is set once a reply has begun with reasoning and no opening tag. Only its end tells such reasoning
	// from text, so later drafts wait for that.
	untagged atomic.Bool
}

// New returns the model that options describe.
//
//nolint:staticcheck // max_tokens is deprecated only at OpenAI.
func New(options model.Options) model.Provider {
	p := &provider{
		endpoint: wire.Endpoint{BaseURL: cmp.Or(options.BaseURL, ownService), Path: path, Header: http.Header{}, Silence: options.Silence},
		blank: api.ChatCompletionRequest{
			Model: options.Name, MaxTokens: options.MaxTokens,
			Stream: true, StreamOptions: &api.StreamOptions{IncludeUsage: true},
		},
	}
	if options.APIKey != "" {
		p.endpoint.Header.Set("Authorization", "Bearer "+options.APIKey)
	}
	// OpenAI's reasoning models refuse max_tokens, and many other servers know nothing else.
	if strings.HasPrefix(p.endpoint.BaseURL, ownService) ||
		errors.Is(api.NewReasoningValidator().Validate(p.blank), api.ErrReasoningModelMaxTokensDeprecated) {
		p.blank.MaxTokens, p.blank.MaxCompletionTokens = 0, options.MaxTokens
	}
	return p
}

// path adds /v1 only to a bare host, since servers put this API under paths of their own.
func path(base string) string {
	const endpoint = "/chat/completions"
	return strings.TrimSuffix(cmp.Or(base, "/v1"), endpoint) + endpoint
}

func (p *provider) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	body, err := p.request(req)
	if err != nil {
		return model.Reply{}, wire.Unsendable(err)
	}
	s := stream{draft: draft{show: req.Draft, thinking: p.untagged.Load()}}
	if err := p.endpoint.Stream(ctx, body, &s); err != nil {
		return model.Reply{}, err
	}
	if s.untagged() {
		p.untagged.Store(true)
	}
	return s.reply()
}

// request has its messages encoded already, because they may hold fields that the library does not know.
type request struct {
	api.ChatCompletionRequest
	Messages []json.RawMessage `json:"messages"`
}

// opaque is what servers want back with an assistant message, or they refuse the request.
type opaque struct {
	Reasoning *string        `json:"reasoning_content,omitempty"` // DeepSeek and Kimi want it even if it is empty
	Extras    map[int]string `json:"extra_content,omitempty"`     // JSON by the call's position: Gemini's thought signatures
}

func (p *provider) request(req model.Request) (request, error) {
	body := request{ChatCompletionRequest: p.blank}
	for _, tool := range req.Tools {
		body.Tools = append(body.Tools, api.Tool{
			Type:     api.ToolTypeFunction,
			Function: &api.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema},
		})
	}
	if req.TextOnly && len(req.Tools) > 0 {
		body.ToolChoice = "none"
	}
	messages := req.Messages
	if req.System != "" {
		messages = append([]model.Message{{Role: api.ChatMessageRoleSystem, Text: req.System}}, messages...)
	}
	for _, m := range messages {
		encoded, err := encode(m)
		if err != nil {
			return request{}, err
		}
		body.Messages = append(body.Messages, encoded)
	}
	return body, nil
}

func encode(m model.Message) (json.RawMessage, error) {
	message := api.ChatCompletionMessage{Role: string(m.Role), Content: m.Text, ToolCallID: m.CallID}
	for _, call := range m.Calls {
		message.ToolCalls = append(message.ToolCalls, api.ToolCall{
			ID: call.ID, Type: api.ToolTypeFunction, Function: api.FunctionCall{Name: call.Name, Arguments: call.Arguments},
		})
	}
	encoded, err := message.MarshalJSON()
	var kept opaque
	if err != nil || json.Unmarshal(m.Opaque, &kept) != nil { // What we cannot read, we did not make.
		return encoded, err
	}
	if kept.Reasoning != nil {
		encoded, err = sjson.SetBytes(encoded, "reasoning_content", *kept.Reasoning)
	}
	for i := range m.Calls {
		if extra, ok := kept.Extras[i]; ok && err == nil {
			encoded, err = sjson.SetRawBytes(encoded, fmt.Sprintf("tool_calls.%d.extra_content", i), []byte(extra))
		}
	}
	return encoded, err
}
