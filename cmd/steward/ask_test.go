package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatAskPrints(t *testing.T) {
	for name, c := range map[string]struct {
		drafts                  []string
		answer, terminal, piped string
	}{
		"streamed":       {[]string{"One", "One t"}, "One two.\n", "One two.\n", "One two.\n"},
		"not streamed":   {nil, "One.", "One.\n", "One.\n"},
		"reconnected":    {[]string{"One t", "On", "One tw"}, "One two.", "One two.\n", "One two.\n"},
		"two steps":      {[]string{"Let me look.", "It"}, "It is.", "Let me look.\n\nIt is.\n", "It is.\n"},
		"shorter answer": {[]string{"Done soon"}, "Done", "Done soon\n\nDone\n", "Done\n"},
		"no answer":      {[]string{"Let"}, "", "Let\n", ""},
		"nothing":        {nil, "", "", ""},
		"escapes":        {[]string{"a\x1b[2J"}, "a\x1b[2Jb", "a[2Jb\n", "a\x1b[2Jb\n"},
	} {
		for terminal, want := range map[bool]string{true: c.terminal, false: c.piped} {
			var got strings.Builder
			p := printer{w: &got, terminal: terminal}
			for _, text := range c.drafts {
				p.draft(text)
			}
			require.NoError(t, p.finish(c.answer))
			require.Equal(t, want, got.String(), name)
		}
	}
}
