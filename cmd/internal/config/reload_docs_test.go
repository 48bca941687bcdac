package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheManualListsTheKeysThatReload(t *testing.T) {
	page, err := os.ReadFile("../../../docs/operations.md")
	require.NoError(t, err)
	sentence := regexp.MustCompile(`These keys take effect at once:[^.]*`).Find(page)
	var listed []string
	for _, key := range regexp.MustCompile("`(.+?)`").FindAllSubmatch(sentence, -1) {
		listed = append(listed, string(key[1]))
	}
	require.ElementsMatch(t, liveKeys, listed)
}
