package route_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"steward/harness"
	"steward/harness/harnesstest"
	"steward/harness/route"
	"steward/harness/schedule"
	"steward/harness/worker"
	"steward/store/record"
)

// fresh is the router of the harness that has started last, since a router does not outlive its process.
type fresh struct {
	*route.Router
	options route.Options
}

func (f *fresh) features(workspace string) []harness.Feature {
	f.Router = route.New(f.options)
	f.Resolve = func(_ context.Context, alias string) (record.RoomID, error) {
		return map[string]record.RoomID{"#other:x": "other"}[alias], nil
	}
	return []harness.Feature{f.Feature(), schedule.Heartbeat(workspace, time.Hour), worker.New(4)}
}

func newFresh(budget route.Budget) *fresh {
	return &fresh{options: route.Options{
		Models: []route.Model{
			{Model: harnesstest.Staged("main", 128_000), Fallback: "spare", Price: route.Price{Input: 3000, Cached: 300, Output: 15000}},
			{Model: harnesstest.Staged("spare", 128_000), Fallback: "main"},
			{Model: harnesstest.Staged("cheap", 2048)},
			{Model: harnesstest.Staged("local", 128_000)},
		},
		Rules: []route.Rule{
			{Kinds: []record.Kind{"heartbeat"}, Model: "cheap"},
			{Rooms: []string{"#nowhere:x", "#other:x"}, Model: "local"},
			{Senders: []string{"@uma:x"}, Model: "cheap"},
		},
		Budget: budget,
	}}
}

// Each of the model's replies costs 110 tokens.
func TestScenarios(t *testing.T) {
	f := newFresh(route.Budget{Background: 400, User: 200})
	harnesstest.Scenarios(t, f.features, f)
}

func TestASmallModelsTurnCostsTheConversationNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFresh(route.Budget{})
		scene := harnesstest.NewScene(t, f.features, f)
		scene.Play("ann: remember " + strings.Repeat("this ", 4000))
		scene.Play("reply: I will")
		scene.Play("write HEARTBEAT.md: Check the disk.")
		require.Contains(t, scene.Play("wait 1h"), "(keeps 0 of", "the cheap model cannot hold it")
		scene.Play("reply: It is full.")
		require.Contains(t, scene.Play("ann: what was it?"), "| remember this")
	})
}
