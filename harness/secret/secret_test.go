package secret_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness/secret"
)

func TestMask(t *testing.T) {
	m := secret.New("sk-12345678", "sk-12345678-long", `pass "w/ord"`, "ollama", "token-with-newline\n")
	for text, want := range map[string]string{
		"key sk-12345678.":            "key [secret].",
		"sk-12345678-long":            "[secret]",
		`{"p":"pass \"w/ord\""}`:      `{"p":"[secret]"}`,
		"/login?p=pass+%22w%2Ford%22": "/login?p=[secret]",
		"run ollama serve":            "run ollama serve",
		"token-with-newline":          "[secret]",
	} {
		require.Equal(t, want, m.Mask(text))
	}
	require.Equal(t, "sk-12345678", (*secret.Masker)(nil).Mask("sk-12345678"))
}

func TestAStreamIsMaskedWhereverItIsSplit(t *testing.T) {
	m := secret.New("sk-12345678", "sk-12345678-long", "abcdabcdab")
	pieces := []string{"sk-12345678", "-long", "sk-", "abcdabcdab ", "ab ", "\n", "x"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text string
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		var got strings.Builder
		w := m.Writer(&got)
		for rest := text; rest != ""; {
			n := 1 + random.IntN(len(rest))
			_, err := w.Write([]byte(rest[:n]))
			require.NoError(t, err)
			rest = rest[n:]
		}
		require.NoError(t, w.Close())
		require.Equal(t, m.Mask(text), got.String())
	}
}

func TestAWholeLineIsNotHeldBack(t *testing.T) {
	var got strings.Builder
	_, err := secret.New("sk-12345678").Writer(&got).Write([]byte("a log line with sk-12345678\n"))
	require.NoError(t, err)
	require.Equal(t, "a log line with [secret]\n", got.String())
}
