package core_test

import (
	"testing"

	"steward/harness/harnesstest"
)

func TestSimulation(t *testing.T) { harnesstest.EachSeed(t, 1000, harnesstest.SimulateCore) }
