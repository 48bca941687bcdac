package wire

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"steward/harness/model"
	"steward/harness/snip"
)

// maxSaid bounds what is kept of a provider's words for the log, in characters.
const maxSaid = 500

// errorField is not part of server-sent events, but older llama.cpp begins a stream with it.
const errorField = "error:"

// kind is a sort of failure, and how providers show it.
type kind struct {
	cause    model.Cause
	summary  string
	statuses []int
	phrases  []string // in lower case
}

// kinds are tried by phrase, in this order, and then by status, since servers disagree on statuses.
var kinds = []kind{
	{model.Misconfigured, "the account is out of credit or over its spending limit", []int{402}, []string{
		"insufficient_quota", "billing_error", "credit balance is too low", "api usage limits", "spend_limit",
		"credit_balance_exhausted", "usage_limit_exceeded",
	}},
	{model.TooLong, "the conversation is too long for the model", []int{413}, []string{
		"context_length_exceeded", "exceeds the context window", "tokens must be reduced", // OpenAI
		"prompt is too long", "exceed context limit", "request_too_large", // Anthropic
		"exceed_context_size", "available context size", "context size has been exceeded", "exceed context window", // llama.cpp
		"maximum context length", "maximum model length", // vLLM, OpenRouter, Mistral, DeepSeek
		"prompt too long", "exceeds the context length", // Ollama
		"exceeds the maximum number of tokens",                                   // Gemini
		"greater than the context length", "trying to keep the first", "n_keep:", // LM Studio
		"maximum prompt length", "reduce the length of the messages", "exceeded model token limit", // xAI, Groq, Kimi
	}},
	// Some servers give this a status that stands for an outage or an unknown model.
	{model.Rejected, "the model cannot see images", nil, []string{"image input", "support images", "not a multimodal model"}},
	{model.Misconfigured, "the model cannot use tools on this API", nil, []string{
		"does not support tools", "support tool use", "enable-auto-tool-choice", "requires --jinja", "v1/responses",
	}},
	{model.Misconfigured, "the API key was refused; check api_key", []int{401}, []string{
		"invalid_api_key", "authentication_error", "api key not valid", "pass a valid api key",
	}},
	{model.Misconfigured, "access was denied; check the API key", []int{403}, []string{"permission_error"}},
	{model.Misconfigured, "the model was not found; check its name and base_url", []int{404, 405, 410}, []string{
		"model_not_found", "not_found_error", "not a valid model", "invalid_model", "invalid model", "model not exist",
	}},
	{model.Misconfigured, "base_url redirects elsewhere; set it to the final address", []int{301, 302, 303, 307, 308}, nil},
	{model.Misconfigured, "base_url does not answer like a model's API", []int{200}, nil},
	{model.Unavailable, "the provider's rate limit was reached", []int{429}, []string{"rate_limit_error"}},
	{model.Unavailable, "the provider is overloaded", []int{503, 529}, []string{"overloaded_error"}},
	{model.Unavailable, "the provider timed out", []int{408, 409, 504}, nil},
}

// refusal is the error for a response that is not a stream.
func refusal(response *http.Response, body []byte) error {
	status := response.StatusCode
	body, marked := bytes.CutPrefix(body, []byte(errorField))
	if status == http.StatusOK && (marked || isError(string(body))) {
		status = 0
	}
	err := sortError(status, string(body))
	err.RetryAfter = retryAfter(response.Header)
	return err
}

// isError reports whether a JSON document reports an error, in any of the shapes that servers use.
func isError(data string) bool {
	if !strings.Contains(data, `"error"`) {
		return false
	}
	field := gjson.Get(data, "error")
	return field.IsObject() || field.Str != "" || gjson.Get(data, "object").Str == "error"
}

// sortError finds the cause of what a provider said. The status is zero for an error inside a 200 response.
func sortError(status int, said string) *model.Error {
	if code := cmp.Or(gjson.Get(said, "error.code").Int(), gjson.Get(said, "code").Int()); status == 0 && code >= 400 && code < 600 {
		status = int(code)
	}
	found := kindOf(status, strings.ToLower(said))
	if status != 0 {
		found.summary += fmt.Sprintf(" (%d)", status)
	}
	// The rest of an error may quote the request, which has no place in a log.
	message := cmp.Or(gjson.Get(said, "error.message").Str, gjson.Get(said, "message").Str, said)
	message = fmt.Sprintf("%.*s", maxSaid, snip.Line(message))
	return &model.Error{Cause: found.cause, Summary: found.summary, Err: complaint{message, rulesIn(strings.ToLower(said))}}
}

func kindOf(status int, said string) kind {
	says := func(phrase string) bool { return strings.Contains(said, phrase) }
	if status != http.StatusOK { // A web page may say anything.
		for _, k := range kinds {
			if slices.ContainsFunc(k.phrases, says) {
				return k
			}
		}
	}
	for _, k := range kinds {
		if slices.Contains(k.statuses, status) {
			return k
		}
	}
	if status/100 == 4 || status == 0 && says("invalid_request_error") {
		return kind{cause: model.Rejected, summary: "the provider rejected the request"}
	}
	return kind{cause: model.Unavailable, summary: "the provider failed"}
}

// retryAfter is the wait that the headers ask for, or zero.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return max(wait, 0)
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

func unavailable(summary string, err error) error {
	return &model.Error{Cause: model.Unavailable, Summary: summary, Err: err}
}

// Unsendable is the error for a request that cannot be encoded.
func Unsendable(err error) error {
	return &model.Error{Cause: model.Rejected, Summary: "the request could not be encoded", Err: err}
}

// Unreadable is the error for an event that does not follow the API.
func Unreadable(err error) error {
	return unavailable("the reply could not be read", err)
}

// Aborted is the error for a reply that the provider ended because of a fault of its own.
func Aborted(reason string) error {
	return unavailable("the provider gave up on the reply", errors.New(reason))
}

// Filtered is the error for a reply that the provider's safety filter ended.
func Filtered() error {
	return &model.Error{Cause: model.Rejected, Summary: "the provider's content filter stopped the reply"}
}
