package harness

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/rs/zerolog"

	"steward/harness/core"
	"steward/harness/guard"
	"steward/harness/tool"
	"steward/store"
	"steward/store/record"
)

// errDenied is all that the model learns of a denial.
var errDenied = errors.New("authority revoked")

// runCall runs a recorded tool call and puts its result to the core.
func (h *Harness) runCall(ctx context.Context, c record.Conversation, call record.Call) {
	result, err := h.guardedRun(ctx, c, call)
	if ctx.Err() != nil && (err != nil || result.Failed) {
		return // it was cut short: a cancelled call has its result, and after a stop its outcome is unknown
	}
	if err != nil {
		result = tool.Result{Text: err.Error(), Failed: true}
	}
	h.insist(ctx, func(tx *Tx) error {
		state, err := tx.CallState(call.ID)
		if err != nil || state == record.Settled {
			return err
		}
		if result.Commit != nil {
			if err := result.Commit(tx.Tx); err != nil {
				return err
			}
		}
		_, err = tx.decide(c.ID, core.Settled{
			Call: call.ID, Text: tx.Options.Secrets.Mask(result.Text), Failed: result.Failed, EndsTurn: result.EndsTurn,
		})
		return err
	})
}

func (h *Harness) guardedRun(ctx context.Context, c record.Conversation, call record.Call) (result tool.Result, err error) {
	log := zerolog.Ctx(ctx).With().Int64("call", int64(call.ID)).Str("tool", call.Tool.Name).Logger()
	offers := h.features.offered(c.Rights)
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Spec().Name == call.Tool.Name })
	if i < 0 {
		return result, fmt.Errorf("there is no tool named %q here", call.Tool.Name)
	}
	facts, err := h.facts(c, call)
	if err != nil {
		return result, err
	}
	if denial := guard.Check(facts); denial != "" {
		log.Warn().Str("reason", string(denial)).Msg("A tool call was denied")
		return result, errDenied
	}
	defer func() {
		if cause := recover(); cause != nil { // one faulty tool must not end every conversation
			log.Error().Bytes("stack", debug.Stack()).Msgf("A tool has panicked: %v", cause)
			err = errors.New("the tool crashed; it may have had effects")
		}
	}()
	log.Debug().Msg("Running a tool")
	return offers[i].Run(log.WithContext(ctx), tool.Call{ID: call.ID, Arguments: call.Tool.Arguments, Task: *facts.Task})
}

// facts reads the authority that a call has at this moment.
func (h *Harness) facts(c record.Conversation, call record.Call) (guard.Facts, error) {
	state, err := h.store.CallState(call.ID)
	if err != nil {
		return guard.Facts{}, err
	}
	facts := guard.Facts{Stopping: h.work.ctx.Err() != nil, Call: state, Needs: c.Rights}
	task, err := h.store.Task(call.Task)
	if errors.Is(err, store.ErrNotFound) {
		return facts, nil
	}
	facts.Task, facts.Asker = &task, h.Rights(task.Asker)
	return facts, err
}
