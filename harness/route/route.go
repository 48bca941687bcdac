// Package route chooses the model for each step.
package route

import (
	"context"
	"slices"

	"steward/harness/agent"
)

// Router is a runtime with several models. The first is the default.
type Router struct {
	Models []agent.Model
}

// Reply implements agent.Runtime. A model that was named for the step and has since left the config gives way to the default.
func (r Router) Reply(ctx context.Context, step agent.Step) (agent.Outcome, error) {
	named := slices.IndexFunc(r.Models, func(m agent.Model) bool { return m.Name == step.Model })
	return r.Models[max(named, 0)].Reply(ctx, step)
}
