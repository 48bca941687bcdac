package guard_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness/guard"
	"steward/store/record"
)

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*guard.Facts)
		want   guard.Denial
	}{
		"an admin's call":          {func(*guard.Facts) {}, ""},
		"detached before it began": {func(f *guard.Facts) { f.Call = record.Detached }, ""},
		"the operator's own work":  {func(f *guard.Facts) { f.Task.Asker, f.Asker = "", record.Stranger }, ""},
		"shutting down":            {func(f *guard.Facts) { f.Stopping = true }, guard.Stopping},
		"cancelled":                {func(f *guard.Facts) { f.Call = record.Settled }, guard.Cancelled},
		"no task":                  {func(f *guard.Facts) { f.Task = nil }, guard.TaskNotFound},
		"stopped":                  {func(f *guard.Facts) { f.Task.Stopped = true }, guard.TaskStopped},
		"demoted since":            {func(f *guard.Facts) { f.Asker = record.User }, guard.RightLost},
		"promoted since":           {func(f *guard.Facts) { f.Task.Rights = record.User }, guard.RightLost},
	} {
		facts := guard.Facts{
			Call: record.Running, Task: &record.Task{Asker: "@ann:x", Rights: record.Admin}, Asker: record.Admin, Needs: record.Admin,
		}
		c.change(&facts)
		require.Equal(t, guard.Verdict{Denial: c.want}, guard.Check(facts), name)
		facts.Unapproved = true
		require.Equal(t, guard.Verdict{Denial: c.want, Ask: c.want == ""}, guard.Check(facts), name)
	}
}
