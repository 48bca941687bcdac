//go:build goolm

package main

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/bot/bottest"
	"steward/harness/harnesstest"
)

func TestAQuestionWhileWorkersReportAndAWaitIsChecked(t *testing.T) {
	s := newSite(t, bottest.Encrypted, "")
	s.start()
	s.ann.Say(s.room, "Watch the release, and research three things.")
	parent := s.model.Expect("Watch the release")
	var workers []*harnesstest.Request
	for n := 1; n <= 3; n++ {
		parent.Call("worker", fmt.Sprintf(`{"action":"start","prompt":"Research thing %d."}`, n))
		next := s.expectAll("has it", fmt.Sprint("Research thing ", n))
		parent, workers = next[0], append(workers, next[1])
	}
	parent.Call("wait", `{"condition":"the release is out","next":"say so","every":"1h","deadline":"24h"}`)
	s.model.Expect("").Say("I am on it.")
	s.await("I am on it.")
	s.order("!wake")
	check := s.holdAt(s.model.Expect("the release is out"), "check")
	for i, worker := range workers {
		worker.Say(fmt.Sprint("Found ", i+1))
		s.awaitOrder("!queue", "result", i+1)
	}

	s.ann.Say(s.room, "What time is it?")
	s.model.Expect("What time is it?").Say("Midnight.")
	for n := 1; n <= 3; n++ {
		s.model.Expect(fmt.Sprint("Found ", n)).Say(fmt.Sprint("Report ", n))
	}
	check.open()
	s.model.Expect("check is done").Say("It is out.")
	s.await("It is out.")
	require.Equal(t, []string{"I am on it.", "Midnight.", "Report 1", "Report 2", "Report 3", "It is out."}, s.answers())
	require.Equal(t, "start\nend\n", check.record())
}
