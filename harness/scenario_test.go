package harness_test

import (
	"flag"
	"testing"

	"steward/harness/harnesstest"
)

var seeds = flag.Uint64("seeds", 12, "how many seeds to simulate")

func TestScenarios(t *testing.T) { harnesstest.Scenarios(t, nil) }

func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		harnesstest.SimulateHarness(t, seed)
	}
}
