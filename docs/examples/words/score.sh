#!/bin/sh
# The score is the benchmark's nanoseconds for one call. A test that fails ends the run.
set -e
go test -trimpath -bench . -benchtime 200ms >"$TMPDIR/results"
awk '/^BenchmarkDistinct/ { printf "{\"score\": %s, \"passed\": true}\n", $3 }' "$TMPDIR/results"
