// Package route chooses the model for each step, falls back when it is down, and keeps account of the tokens.
package route

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"steward/harness"
	"steward/harness/agent"
	"steward/harness/model"
	"steward/store"
	"steward/store/record"
)

// restFor is how long a model that has failed is tried last.
const restFor = time.Minute

// Options are the models and the rules for using them.
type Options struct {
	Models []Model // the first is the default
	Rules  []Rule  // the first match wins
	Budget Budget
}

// Model is one configured model.
type Model struct {
	agent.Model
	Fallback string // the name of the one that takes over when this is down or out of quota
	Price    Price
}

// Router is the runtime with several models.
type Router struct {
	// Resolve finds the room that has an alias, or "" if none has. Set it before the harness runs, if rules name aliases.
	Resolve func(ctx context.Context, alias string) (record.RoomID, error)

	options atomic.Pointer[Options]
	store   atomic.Pointer[store.Store]

	mu      sync.Mutex
	outages map[string]outage  // by model
	aliases map[string]address // by alias
}

type outage struct {
	at     time.Time
	reason string
}

// New makes a router. Give the harness both the router, as its runtime, and the router's Feature.
func New(options Options) *Router {
	r := &Router{outages: map[string]outage{}, aliases: map[string]address{}}
	r.SetOptions(options)
	return r
}

// SetOptions replaces the options, from the next step on.
func (r *Router) SetOptions(options Options) { r.options.Store(&options) }

// Feature is !model, !usage and the budgets.
func (r *Router) Feature() harness.Feature {
	return harness.Feature{
		Attach: func(h *harness.Harness) { r.store.Store(h.Store()) },
		Commands: []harness.Command{
			{Name: "model", Usage: "[NAME|default]", Summary: "show or choose the model", Rights: record.User, Run: r.modelCommand},
			{Name: "usage", Summary: "show the tokens used", Rights: record.User, Run: r.usageCommand},
		},
		Sources:   map[record.Kind]harness.Source{newDay: r.fireNewDay},
		Configure: func(tx *harness.Tx) error { return r.checkBackground(tx, record.Address{}) },
		Admit:     r.admit, Begin: r.checkUser, Step: r.checkUser, Spent: r.spent,
		Status: r.status, Trouble: r.troubles,
	}
}

// model returns the model of that name, or nil.
func (o *Options) model(name string) *Model {
	if i := slices.IndexFunc(o.Models, func(m Model) bool { return m.Name == name }); i >= 0 {
		return &o.Models[i]
	}
	return nil
}

// Reply implements agent.Runtime. A step is only ever a model call, so falling back runs no tool again.
func (r *Router) Reply(ctx context.Context, step agent.Step) (outcome agent.Outcome, err error) {
	first, usual, err := r.choose(ctx, step)
	if err != nil {
		return outcome, err
	}
	var firstErr error
	chain := r.chain(first)
	for i, m := range chain {
		runtime := m.Model
		runtime.Impatient = i < len(chain)-1
		outcome, err = runtime.Reply(ctx, step)
		if m.ContextTokens < usual.ContextTokens { // what a smaller model cannot hold is not lost to the conversation
			outcome.LeftOut, outcome.Crowded = nil, false
		}
		failure, failed := errors.AsType[*model.Error](err)
		if down := failed && (failure.Cause == model.Unavailable || failure.Cause == model.Misconfigured); !down {
			r.record(m.Name, err == nil, "")
			return outcome, err
		}
		r.record(m.Name, false, failure.Summary)
		zerolog.Ctx(ctx).Warn().Err(err).Str("model", m.Name).Int("fallbacks_left", len(chain)-1-i).Msg("A model is down")
		firstErr = cmp.Or(firstErr, err)
	}
	return outcome, firstErr
}

// chain returns a model and its fallbacks, with those that have just failed at the end.
func (r *Router) chain(first *Model) []*Model {
	var chain []*Model
	for m := first; m != nil && !slices.ContainsFunc(chain, func(seen *Model) bool { return seen.Name == m.Name }); {
		chain = append(chain, m)
		m = r.options.Load().model(m.Fallback)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rested := func(m *Model) bool { return time.Since(r.outages[m.Name].at) >= restFor }
	resting := slices.DeleteFunc(slices.Clone(chain), rested)
	return append(slices.DeleteFunc(chain, func(m *Model) bool { return slices.Contains(resting, m) }), resting...)
}

// record notes that a model has replied, or is down for a reason, or neither.
func (r *Router) record(name string, replied bool, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if replied {
		delete(r.outages, name)
	} else if reason != "" {
		r.outages[name] = outage{time.Now(), reason}
	}
}

func (r *Router) status(tx *harness.Tx) (string, error) {
	today, err := tx.SpendingSince(tx.Now, "")
	return "Tokens today: " + r.total(today).String(), err
}

func (r *Router) troubles(tx *harness.Tx) ([]string, error) {
	var lines []string
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(r.outages)) {
		lines = append(lines, fmt.Sprintf("**Model down:** %s, at %s: %s", harness.Quote(name), tx.When(r.outages[name].at), r.outages[name].reason))
	}
	return lines, nil
}
