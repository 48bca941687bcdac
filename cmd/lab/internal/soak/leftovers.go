package soak

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"steward/store"
)

var (
	creators = regexp.MustCompile(`(?m)^created by (\S+)`)
	// processes reads /proc/PID/stat.
	processes = regexp.MustCompile(`^(\d+) \((.*)\) (\S) (\d+)`)
)

// goroutines counts Steward's by the function that started them. Those of pooled connections are left out.
func (w *world) goroutines() (map[string]int, error) {
	if err := syscall.Kill(w.steward.PID(), syscall.SIGUSR1); err != nil {
		return nil, err
	}
	stacks, err := os.ReadFile(w.Path(goroutinePipe))
	counts := map[string]int{}
	for _, found := range creators.FindAllStringSubmatch(string(stacks), -1) {
		if !strings.HasPrefix(found[1], "net/http.(*Transport)") && !strings.HasPrefix(found[1], "net/http.(*Server)") {
			counts[found[1]]++
		}
	}
	return counts, err
}

// fewestGoroutines returns those that Steward has had all through a second, which are the ones that it has when idle.
func (w *world) fewestGoroutines(ctx context.Context) (map[string]int, error) {
	fewest, err := w.goroutines()
	for i := 0; i < 10 && err == nil && pause(ctx, pollEvery); i++ {
		var now map[string]int
		now, err = w.goroutines()
		for creator := range fewest {
			fewest[creator] = min(fewest[creator], now[creator])
		}
	}
	return fewest, err
}

// leftovers returns the goroutines that a fresh idle Steward lacks, and the processes that it would not have.
func (w *world) leftovers(fresh map[string]int) (found findings) {
	now, err := w.goroutines()
	if err != nil {
		found.addf("cannot list the goroutines: %v", err)
	}
	for creator, count := range now {
		if count > fresh[creator] {
			found.addf("%d goroutines of %s are left over", count-fresh[creator], creator)
		}
	}
	return append(found, w.strayProcesses()...)
}

// strayProcesses returns all but the soak, the homeserver and Steward itself.
func (w *world) strayProcesses() (found findings) {
	stats, _ := filepath.Glob("/proc/[0-9]*/stat") // The soak has a PID namespace to itself.
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		p := processes.FindStringSubmatch(string(stat))
		if p == nil {
			continue // It has just ended.
		}
		pid, name, state, parent := p[1], p[2], p[3], p[4]
		reapable := state == "Z" && parent == "1" // an orphan that has ended, and that a real init would have collected
		if pid != "1" && pid != fmt.Sprint(w.steward.PID()) && !strings.HasPrefix(name, "synapse") && !reapable {
			found.addf("process %s (%s) is left over", pid, name)
		}
	}
	return found
}

func checkIntegrity(ctx context.Context, dataDir string) error {
	db, err := store.OpenReadOnly(dataDir)
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.DB().QueryRowContext(ctx, "PRAGMA integrity_check").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("the database is damaged: %s", verdict)
}
