package child_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"steward/bot/bottest/child"
)

func TestAFailureQuotesTheLog(t *testing.T) {
	err := child.Run(t.Context(), exec.Command("sh", "-c", "echo the cause; exit 2"), filepath.Join(t.TempDir(), "log"))
	assert.ErrorContains(t, err, "(exit status 2):\nthe cause")
}

func TestRunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	cmd := exec.Command("sleep", "1000")
	require.ErrorIs(t, child.Run(ctx, cmd, filepath.Join(t.TempDir(), "log")), context.Canceled)
	assert.Equal(t, "signal: terminated", cmd.ProcessState.String())
}

func TestAnUnfinishedInstallIsRedoneOnce(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("PIP_NO_INDEX", "1") // Every new environment has pip, so nothing is downloaded.
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	dir := filepath.Join(cache, "steward", "unfinished")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "debris"), 0o755))

	var installs sync.WaitGroup
	for _, user := range []string{"first", "second"} {
		installs.Go(func() {
			bin, err := child.Venv(t.Context(), "unfinished", "pip")
			if assert.NoError(t, err) {
				assert.NoError(t, os.WriteFile(filepath.Join(bin, user), nil, 0o600))
			}
		})
	}
	installs.Wait()
	assert.NoDirExists(t, filepath.Join(dir, "debris"))
	for _, name := range []string{"pip", "first", "second"} {
		assert.FileExists(t, filepath.Join(dir, "bin", name))
	}
}
