package worker_test

import (
	"testing"

	"steward/harness"
	"steward/harness/harnesstest"
	"steward/harness/task"
	"steward/harness/worker"
)

func TestScenarios(t *testing.T) {
	harnesstest.Scenarios(t, func(string) []harness.Feature { return []harness.Feature{worker.New(2), task.New()} })
}
