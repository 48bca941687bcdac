// Package openai speaks OpenAI's chat completions API, and bears with the servers that imitate it.
//
// Requests are the client library's types, but its transport is not used: it cannot tell a cut stream
// from a whole one, and it loses Retry-After and any error that follows a keep-alive comment.
package openai

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	api "github.com/sashabaranov/go-openai"

	"steward/harness/model"
	"steward/harness/model/internal/wire"
)

const ownService = "https://api.openai.com"

type provider struct {
	endpoint wire.Endpoint
	blank    request // what every request has
	// untagged is set once a reply has begun with reasoning and no opening tag. Only its end tells such reasoning
	// from text, so later drafts wait for that.
	untagged atomic.Bool
	rules    atomic.Uint32 // the wire.Rules that the server has demanded, and then replied under
}

// New returns the model that options describe.
//
//nolint:staticcheck // max_tokens is deprecated only at OpenAI.
func New(options model.Options) model.Provider {
	p := &provider{
		endpoint: wire.Endpoint{BaseURL: cmp.Or(options.BaseURL, ownService), Path: path, Header: http.Header{}, Silence: options.Silence},
		blank: request{Temperature: options.Temperature, ChatCompletionRequest: api.ChatCompletionRequest{
			Model: options.Name, MaxTokens: options.MaxTokens,
			Stream: true, StreamOptions: &api.StreamOptions{IncludeUsage: true},
		}},
	}
	if options.APIKey != "" {
		p.endpoint.Header.Set("Authorization", "Bearer "+options.APIKey)
	}
	// OpenAI's reasoning models refuse max_tokens, and many other servers know nothing else.
	if strings.HasPrefix(p.endpoint.BaseURL, ownService) ||
		errors.Is(api.NewReasoningValidator().Validate(p.blank.ChatCompletionRequest), api.ErrReasoningModelMaxTokensDeprecated) {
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
	rules := wire.Rules(p.rules.Load())
	for {
		reply, err := p.attempt(ctx, req, rules)
		if err == nil {
			p.rules.Or(uint32(rules))
		}
		more := wire.Demanded(err) &^ rules
		if more == 0 {
			return reply, err
		}
		rules |= more
	}
}

func (p *provider) attempt(ctx context.Context, req model.Request, rules wire.Rules) (model.Reply, error) {
	body, err := p.request(req, rules)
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
