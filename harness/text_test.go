package harness_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness"
)

func TestVerbatimHidesNothing(t *testing.T) {
	require.Equal(t, "```\nls\n\tpwd\n```", harness.Verbatim("ls\n\tpwd"))
	require.Equal(t, "`````\na\n````\nb\n`````", harness.Verbatim("a\n````\nb"))
	require.Equal(t, "```\nrm x⟨U+000D⟩ls ⟨U+202E⟩é\n```", harness.Verbatim("rm x\rls \u202eé"))
}
