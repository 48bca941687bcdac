package measure

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// background has its waits and schedules all in the one room, and none of them is due.
func background(t *trial) {
	n := pick(t, 10, 10_000)
	t.stock(func(s *stock) {
		room := s.room(t.room)
		s.addWaits(room, n)
		s.addReminders(room, n)
	})
	t.start()
	among := fmt.Sprintf(", among %s waits and as many schedules", count(n))
	t.row("An answer"+among, 7, t.asking(say(kb), answer))
	t.row("The slowest of `!status`, `!tasks`, `!waits`, `!schedule` and `!usage`, and the CPU of all"+among, 3, func() time.Duration {
		return max(t.ask("!status", ""), t.ask("!tasks", ""), t.ask("!waits", ""), t.ask("!schedule", ""), t.ask("!usage", ""))
	})
	worker := call("worker", fmt.Sprintf(`{"action":"start","prompt":%q}`, say(kb)))
	t.row("A worker, from the request to the report"+among, 3, t.asking(worker, answer))
	woken := 0
	t.row("A wait, from `!wake` to the report"+among, 3, func() time.Duration {
		woken++
		return t.ask(fmt.Sprint("!wake ", woken), done)
	})
	t.row("How late a reminder leaves"+among, 1, t.remind)
	t.row("Idling"+among, 1, func() time.Duration {
		time.Sleep(time.Second)
		return time.Second
	})
}

func (t *trial) remind() time.Duration {
	const text = "Water the plants"
	set := t.await(must(t.ann.Say(t.ctx, t.room, call("schedule", `{"action":"add","in":"1s","text":"`+text+`"}`))), done)
	db := t.openReadOnly()
	defer db.Close()
	due := must(db.NextTimers("schedule", 1))[0].Due
	return t.tap.left(t.await(set, text)).Sub(due)
}

// night asks while an experiment keeps the processors busy.
func night(t *trial) {
	busy := pick(t, 1, 8)
	work := fmt.Sprintf(`{"command":"for i in $(seq %d); do sha256sum /dev/zero & done; touch ~/begun; wait"}`, busy)
	check(os.WriteFile(t.site.Path("strategy.md"), []byte(call("shell", work)+"\n"), 0o600))
	t.put("notes.md", []byte(t.text.markdown(kb)))
	t.reconfigure("night: {strategy: strategy.md}")
	t.ask("!night run 1", "")
	t.until(func() bool { return len(must(filepath.Glob(t.site.Path("data/improvement/vault/*/*/home/begun")))) > 0 })
	t.row(fmt.Sprintf("An answer, while the night's experiment has %d %s", busy, pick(t, "busy process", "busy processes")), 7, t.asking(say(kb), answer))
}
