package harness_test

import (
	"context"
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"steward/harness"
	"steward/harness/harnesstest"
	"steward/harness/model"
	"steward/harness/schedule"
	"steward/harness/task"
	"steward/harness/tool/builtin"
	"steward/harness/wait"
	"steward/harness/worker"
	"steward/store"
	"steward/store/record"
)

// BenchmarkScale compares an empty room with one that has 10,000 waits and 10,000 schedules, none of them due.
func BenchmarkScale(b *testing.B) {
	for _, stored := range []int{0, 10_000} {
		b.Run(fmt.Sprint("stored=", stored), func(b *testing.B) {
			r := newCrowdedRoom(b, stored)
			b.Run("idle", func(b *testing.B) {
				before := cpuTime(b)
				for b.Loop() {
					time.Sleep(time.Second)
				}
				b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/b.Elapsed().Seconds(), "cpu-µs/s")
			})
			b.Run("answer", func(b *testing.B) {
				for b.Loop() {
					r.update(b, func(tx *harness.Tx) error { return tx.Receive(r.message) })
					<-r.answered
					b.StopTimer()
					r.command(b, "new") // or the faster case would have the longer transcript
					b.StartTimer()
				}
			})
			for _, name := range []string{"status", "stop", "tasks", "waits", "schedule"} {
				b.Run("!"+name, func(b *testing.B) {
					for b.Loop() {
						r.command(b, name)
					}
				})
			}
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// crowdedRoom is a running harness on the real clock, whose model answers at once.
type crowdedRoom struct {
	harness  *harness.Harness
	message  harness.Message
	answered chan struct{}
}

func newCrowdedRoom(b *testing.B, stored int) *crowdedRoom {
	db, err := store.Open(b.TempDir())
	require.NoError(b, err)
	r := &crowdedRoom{message: harness.Message{Sender: "@ann:x", Text: "Hello?"}, answered: make(chan struct{}, 1)}
	reply := func(context.Context, model.Request) (model.Reply, error) { return model.Reply{Text: "Hello."}, nil }
	tell := func(tx *harness.Tx, _ harness.Progress) error {
		tx.After(func() { r.answered <- struct{}{} })
		return nil
	}
	r.harness = harness.New(db, harnesstest.Options(reply, r.message.Sender),
		task.New(), worker.New(4), wait.New(builtin.Runner{}), schedule.New(), harness.Feature{End: tell})
	done := make(chan error)
	go func() { done <- r.harness.Run(b.Context()) }()
	b.Cleanup(func() {
		require.NoError(b, <-done)
		require.NoError(b, db.Close())
	})
	r.update(b, func(tx *harness.Tx) (err error) {
		r.message.Address.Room, err = tx.RoomKey("home")
		for i := 0; i < stored && err == nil; i++ {
			err = r.addWaitAndSchedule(tx)
		}
		return err
	})
	return r
}

func (r *crowdedRoom) addWaitAndSchedule(tx *harness.Tx) error {
	m, due := r.message, tx.Now.Add(24*time.Hour)
	id, err := tx.AddTask(record.Task{Asker: m.Sender, Place: tx.Place(m), Address: m.Address, Title: "Deploy when it is out"})
	if err != nil {
		return err
	}
	if _, err := tx.SaveDeadline(id, due); err != nil {
		return err
	}
	key, err := tx.SaveWait(store.Wait{Task: id, Room: m.Address.Room, Condition: "it is out", Next: "deploy", Every: 24 * time.Hour, Due: due, Deadline: due})
	if err != nil {
		return err
	}
	if err := tx.SetTimer("wait", key, due); err != nil {
		return err
	}
	key, err = tx.SaveSchedule(store.Schedule{Kind: store.Reminder, Creator: m.Sender, Address: m.Address, Text: "Stretch", Every: 24 * time.Hour, Due: due})
	if err != nil {
		return err
	}
	return tx.SetTimer("schedule", key, due)
}

func (r *crowdedRoom) update(b *testing.B, fn func(*harness.Tx) error) {
	require.NoError(b, r.harness.Update(fn))
}

func (r *crowdedRoom) command(b *testing.B, name string) {
	r.update(b, func(tx *harness.Tx) error { return tx.Command(r.message, name, "") })
}
