package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"steward/cmd/internal/config"
	"steward/harness/model"
	"steward/harness/secret"
	"steward/store/record"
)

var trial = model.Request{
	System: "This is a test of the connection.",
	Tools: []model.Tool{{
		Name: "ping", Description: "Confirm that tools work.",
		Schema: json.RawMessage(`{"type":"object","properties":{"word":{"type":"string"}},"required":["word"]}`),
	}},
	Messages: []model.Message{{Role: record.RoleUser, Text: `Call the ping tool with the word "hello".`}},
}

// TryModel asks a model once to call a tool. If it answers without doing so, the error is a Warning.
func TryModel(ctx context.Context, m config.Model) error {
	ctx, cancel := context.WithTimeout(ctx, slow)
	defer cancel()
	reply, err := m.Connect().Complete(ctx, trial)
	failure, known := errors.AsType[*model.Error](err)
	switch {
	case known:
		text := failure.Summary
		if failure.Cause != model.Misconfigured {
			text += "; check base_url and the model's name, or try again later"
		}
		if failure.Err != nil {
			text += fmt.Sprintf(" [%.200s]", oneLine(secret.New(m.APIKey).Mask(failure.Err.Error())))
		}
		return errors.New(text)
	case err != nil:
		return fmt.Errorf("the model gave no answer in %s; check base_url, and the load on its server", slow)
	case !slices.ContainsFunc(reply.Calls, func(c record.ToolCall) bool { return c.Name == trial.Tools[0].Name && c.Flaw == "" }):
		return Warning("the model answers, but did not call a tool when asked to; choose one that can, or turn tool calls on in its server")
	}
	return nil
}

func (e *exam) models() (checks []check) {
	for _, m := range e.Models {
		checks = append(checks, check{"model " + m.Name, slow, func(ctx context.Context) (string, error) {
			return "it called a tool", TryModel(ctx, m)
		}})
	}
	return checks
}
