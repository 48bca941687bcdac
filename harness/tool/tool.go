// Package tool defines what a model can call.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"steward/harness/model"
	"steward/store"
	"steward/store/record"
)

// Tool is something that a model can call. Calls of one tool may run side by side.
type Tool interface {
	Spec() model.Tool
	// Run makes one call, which the guard has allowed. It returns soon after ctx ends, with nothing left running.
	// The model reads an error as the call's result.
	Run(ctx context.Context, call Call) (Result, error)
}

// Call is one use of a tool.
type Call struct {
	ID        record.CallID
	Arguments string      // a JSON object
	Task      record.Task // whose authority it has
}

// Result is how a call ended.
type Result struct {
	Text     string
	Failed   bool
	EndsTurn bool // without a message; refused while an answer is owed
	// Commit, if set, is committed together with the result. It is dropped if the call was cancelled.
	Commit func(*store.Tx) error
}

// New makes a tool from a function whose arguments are the struct A. An unknown argument is an error.
func New[A any](spec model.Tool, run func(context.Context, Call, A) (Result, error)) Tool {
	return typed[A]{spec, run}
}

type typed[A any] struct {
	spec model.Tool
	run  func(context.Context, Call, A) (Result, error)
}

func (t typed[A]) Spec() model.Tool { return t.spec }

func (t typed[A]) Run(ctx context.Context, call Call) (Result, error) {
	var args A
	decoder := json.NewDecoder(strings.NewReader(call.Arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil {
		return Result{}, fmt.Errorf("wrong arguments for %s: %w", t.spec.Name, err)
	}
	return t.run(ctx, call, args)
}
