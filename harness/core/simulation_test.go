package core_test

import (
	"flag"
	"testing"

	"steward/harness/harnesstest"
)

var seeds = flag.Uint64("seeds", 1000, "how many seeds to simulate")

func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		harnesstest.SimulateCore(t, seed)
	}
}
