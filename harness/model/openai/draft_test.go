package openai

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness/model"
	"steward/harness/model/internal/wiretest"
)

func TestDraftsLeadToTheTextHoweverItIsCut(t *testing.T) {
	for _, text := range []string{
		"Hi there", " \nHi", "<b>Hi</b>", "<thinker>", "\n<think>hm</think>\n\nHi", "<think>hm", "</think>\n\nHi", " </think>\nHi",
		"<think>hm</think>Use <think>x</think>.", "Use <think>\nx\n</think>\nfor it.", "It ends in </think>.", "So:\n```\n</think>\n```",
	} {
		want := strings.TrimSpace(withoutThinking(text))
		for size := 1; size <= len(text); size++ {
			var last, soFar string
			d := draft{show: func(shown string) {
				require.True(t, strings.HasPrefix(want, shown) && len(shown) > len(last), "%q of %q", shown, text)
				last = shown
			}}
			for piece := range slices.Chunk([]byte(text), size) {
				soFar += string(piece)
				d.grow(soFar)
			}
			require.Equal(t, want, last)
		}
	}
}

func TestSpaceAheadOfALoneClosingTagDoesNotMakeItText(t *testing.T) {
	require.Equal(t, "Hi", withoutThinking(" </think>\nHi"))
}

func TestReasoningWithoutAnOpeningTagIsDraftedOnlyUntilItIsKnown(t *testing.T) {
	server := wiretest.Serve(t, changing(`{"reasoning_content":"aside"}`), saying("hm\n</th"), saying("ink>\n\nH"), saying("i"), done)
	provider := New(model.Options{BaseURL: server.URL})
	for _, want := range [][]string{{"hm", "H", "Hi"}, {"H", "Hi"}} {
		var drafts []string
		_, err := provider.Complete(t.Context(), model.Request{Draft: func(text string) { drafts = append(drafts, text) }})
		require.NoError(t, err)
		require.Equal(t, want, drafts)
	}
}

func BenchmarkDraft(b *testing.B) {
	for _, tokens := range []int{1000, 100_000} {
		text := opening + strings.Repeat("hmm ", tokens/2) + closing + strings.Repeat("yes ", tokens/2)
		b.Run(fmt.Sprint(tokens, " tokens"), func(b *testing.B) {
			for b.Loop() {
				d := draft{show: func(string) {}}
				for end := 0; end < len(text); end += 4 {
					d.grow(text[:end])
				}
			}
		})
	}
}
