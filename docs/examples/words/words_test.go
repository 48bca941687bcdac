package words

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestDistinct(t *testing.T) {
	got := Distinct("Die Straße  und die\nSTRASSE")
	if want := []string{"die", "strasse", "und"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func BenchmarkDistinct(b *testing.B) {
	const different = 2000
	var text strings.Builder
	for i := range 2 * different {
		fmt.Fprintf(&text, "Word%d ", i%different)
	}
	for b.Loop() {
		if got := len(Distinct(text.String())); got != different {
			b.Fatalf("got %d words, want %d", got, different)
		}
	}
}
