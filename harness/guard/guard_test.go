package guard_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"steward/harness/guard"
	"steward/store/record"
)

func TestCheck(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	var seen []record.Denial
	for name, c := range map[string]struct {
		change func(*guard.Facts)
		want   record.Denial
	}{
		"a wait check":            {func(*guard.Facts) {}, ""},
		"no check, so no limit":   {func(f *guard.Facts) { f.Sequence, f.Task.Deadline = 0, now }, ""},
		"the operator's own work": {func(f *guard.Facts) { f.Task.Asker, f.Asker = "", record.Stranger }, ""},
		"shutting down":           {func(f *guard.Facts) { f.Stopping = true }, record.Stopping},
		"cancelled":               {func(f *guard.Facts) { f.Cancelled = true }, record.TurnCancelled},
		"displaced":               {func(f *guard.Facts) { f.Displaced = true }, record.NotOwner},
		"no task":                 {func(f *guard.Facts) { f.Task = nil }, record.TaskNotFound},
		"stopped":                 {func(f *guard.Facts) { f.Task.Stopped = true }, record.TaskStopped},
		"demoted since":           {func(f *guard.Facts) { f.Asker = record.User }, record.RightLost},
		"promoted since":          {func(f *guard.Facts) { f.Task.Place.Rights = record.User }, record.RightLost},
		"renewed since":           {func(f *guard.Facts) { f.Task.WaitSequence++ }, record.WaitChanged},
		"no deadline":             {func(f *guard.Facts) { f.Task.Deadline = time.Time{} }, record.DeadlineMissing},
		"a deadline in a year":    {func(f *guard.Facts) { f.Task.Deadline = now.AddDate(1, 0, 0) }, record.DeadlineInvalid},
		"a deadline before 1970":  {func(f *guard.Facts) { f.Task.Deadline = time.Unix(-5, 0) }, record.DeadlineInvalid},
		"at the deadline":         {func(f *guard.Facts) { f.Task.Deadline = now }, record.DeadlineReached},
	} {
		facts := guard.Facts{Now: now, Sequence: 3, Asker: record.Admin, Needs: record.Admin, Task: &record.Task{
			Asker: "@ann:x", Place: record.Place{Rights: record.Admin}, WaitSequence: 3, Deadline: now.Add(guard.MaxWait),
		}}
		c.change(&facts)
		require.Equal(t, guard.Verdict{Denial: c.want}, guard.Check(facts), name)
		facts.Unapproved = true
		require.Equal(t, guard.Verdict{Denial: c.want, Ask: c.want == ""}, guard.Check(facts), name)
		seen = append(seen, c.want)
	}
	require.Subset(t, seen, record.Denials)
}
