package harness_test

import (
	"testing"

	"steward/harness/harnesstest"
)

// usualSeeds is few, since a seed on SQLite takes as long as hundreds on the core alone.
const usualSeeds = 12

func TestScenarios(t *testing.T) { harnesstest.Scenarios(t, nil) }

func TestSimulation(t *testing.T) { harnesstest.EachSeed(t, usualSeeds, harnesstest.SimulateHarness) }
