package activity_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"steward/harness"
	"steward/harness/activity"
	"steward/harness/harnesstest"
	"steward/harness/schedule"
	"steward/harness/task"
	"steward/harness/worker"
	"steward/store/record"
)

func features(string) []harness.Feature {
	return []harness.Feature{activity.New(), task.New(), worker.New(1), schedule.New()}
}

func TestScenarios(t *testing.T) { harnesstest.Scenarios(t, features) }

func TestWhatAnAdminsCallWorksOnIsShownOnlyAmongAdmins(t *testing.T) {
	for member, want := range map[record.UserID]string{"@bob:x": " `payroll`", "@uma:x": "", "@stranger:x": ""} {
		synctest.Test(t, func(t *testing.T) {
			s := harnesstest.NewScene(t, features)
			require.NoError(t, s.Harness().Update(func(tx *harness.Tx) error {
				_, err := tx.SetMember(1, member, true)
				return err
			}))
			s.Play("ann: Q")
			s.Play("work payroll")
			require.Equal(t, "notice in home, in reply to \"Q\": Working, tool call 1: `work`"+want+"\n", s.Play("wait 5s"))
		})
	}
}
