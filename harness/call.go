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

// attempt is one recorded tool call, on its way through the guard and the tool.
type attempt struct {
	h            *Harness
	conversation record.Conversation
	call         record.Call
	offer        Offer
}

// runCall takes a recorded call past the guard, runs it, and puts its result to the core.
func (h *Harness) runCall(ctx context.Context, c record.Conversation, call record.Call) {
	ctx = zerolog.Ctx(ctx).With().Int64("call", int64(call.ID)).Str("tool", call.Tool.Name).Logger().WithContext(ctx)
	a := attempt{h: h, conversation: c, call: call}
	offers := h.features.offered(c.Place, h.options.Load())
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Spec.Name == call.Tool.Name })
	if i < 0 {
		a.settle(ctx, nil, fmt.Errorf("there is no tool named %q here", call.Tool.Name))
		return
	}
	a.offer = offers[i]
	var use tool.Call
	var verdict guard.Verdict
	if !h.insist(ctx, func(tx *Tx) (err error) { use, verdict, err = a.check(tx); return err }) {
		return
	}
	switch {
	case verdict.Denial != "":
		zerolog.Ctx(ctx).Warn().Str("reason", string(verdict.Denial)).Msg("A tool call was denied")
		a.settle(ctx, nil, errDenied)
	case !verdict.Ask:
		commit, err := a.run(ctx, use)
		if err == nil || ctx.Err() == nil { // a cancelled call has its result, and after a stop its outcome is unknown
			a.settle(ctx, commit, err)
		}
	}
}

// check puts the call's authority at this moment to the guard. If an admin must be asked, it asks.
func (a attempt) check(tx *Tx) (tool.Call, guard.Verdict, error) {
	use := tool.Call{ID: a.call.ID, Arguments: a.call.Tool.Arguments}
	facts, err := a.facts(tx)
	if err != nil {
		return use, guard.Verdict{}, err
	}
	var need *record.Need
	if facts.Task != nil && a.offer.Needs != nil {
		use.Task = *facts.Task
		if need, err = a.offer.Needs(tx, use); err != nil {
			return use, guard.Verdict{}, err
		}
	}
	if need != nil {
		granted, err := tx.Granted(a.call.Task, *need)
		if err != nil {
			return use, guard.Verdict{}, err
		}
		use.Approved = granted || a.call.Approved
		facts.Unapproved = !use.Approved
	}
	verdict := guard.Check(facts)
	if verdict.Ask {
		return use, verdict, tx.requestApproval(a.conversation.ID, a.call, *need)
	}
	if facts.Task != nil {
		use.Task = *facts.Task
	}
	return use, verdict, nil
}

func (a attempt) facts(tx *Tx) (guard.Facts, error) {
	state, err := tx.CallState(a.call.ID)
	if err != nil {
		return guard.Facts{}, err
	}
	facts := guard.Facts{Stopping: a.h.work.ctx.Err() != nil, Call: state, Needs: a.conversation.Rights}
	task, err := tx.Task(a.call.Task)
	if errors.Is(err, store.ErrNotFound) {
		return facts, nil
	}
	facts.Task, facts.Asker = &task, tx.Options.rights(task.Asker)
	return facts, err
}

func (a attempt) run(ctx context.Context, use tool.Call) (commit Commit, err error) {
	defer func() {
		if cause := recover(); cause != nil { // one faulty tool must not end every conversation
			zerolog.Ctx(ctx).Error().Bytes("stack", debug.Stack()).Msgf("A tool has panicked: %v", cause)
			err = errors.New("the tool crashed; it may have had effects")
		}
	}()
	zerolog.Ctx(ctx).Debug().Msg("Running a tool")
	return a.offer.Run(ctx, use)
}

// settle commits how the call ended: with failure if that is set, or else with what commit returns.
func (a attempt) settle(ctx context.Context, commit Commit, failure error) {
	a.h.insist(ctx, func(tx *Tx) error {
		state, err := tx.CallState(a.call.ID)
		if err != nil || state == record.Settled {
			return err
		}
		var result tool.Result
		if failure != nil {
			result = tool.Result{Text: failure.Error(), Failed: true}
		} else if result, err = commit(tx); err != nil {
			return err
		}
		_, err = tx.decide(a.conversation.ID, core.Settled{
			Call: a.call.ID, Text: tx.Options.Secrets.Mask(result.Text), Failed: result.Failed, EndsTurn: result.EndsTurn,
		})
		return err
	})
}
