//go:build goolm

package bot_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"steward/bot"
	"steward/bot/bottest"
	"steward/store"
	"steward/store/record"
)

var questionGap = flag.Duration("question-gap", 0, "the pause between the questions on a rate-limited server; none is the hardest")

// on moves a new rig to a server of its own.
func (r *rig) on(options bottest.Options) {
	server, err := bottest.Start(r.Context(), options)
	require.NoError(r, err)
	r.ann = server.NewPerson(r, "ann")
	r.account, err = server.Register(r.Context(), "bot")
	require.NoError(r, err)
	r.proxy, err = bottest.StartProxy(server.URL)
	require.NoError(r, err)
	r.options = bot.Options{Homeserver: r.proxy.URL, UserID: record.UserID(r.account.ID), Password: r.account.Password}
	r.Cleanup(func() { r.stop(); r.proxy.Close(); assert.NoError(r, server.Close()) })
}

func TestBusyNoticesCostNoAnswerA429(t *testing.T) {
	r := newRig(t)
	r.on(bottest.Options{RateLimited: true})
	var limited atomic.Int32
	isAnswer := func(req bottest.Request) bool { return req.IsSend() && strings.Contains(string(req.Body), `"m.text"`) }
	r.always(isAnswer, func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		reply := httptest.NewRecorder()
		if server.ServeHTTP(reply, req); reply.Code == http.StatusTooManyRequests {
			limited.Add(1)
		}
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = io.Copy(w, reply.Body)
	})
	r.start()
	room := r.room(bottest.Plain)
	r.until("the join", func() bool {
		joined, err := r.store.RoomByID(record.RoomID(room))
		return err == nil && joined.Membership == store.Joined
	})

	ctx, stop := context.WithCancel(t.Context())
	var editing sync.WaitGroup
	defer func() { stop(); editing.Wait() }()
	editing.Go(func() {
		for edit := 0; ctx.Err() == nil; edit++ {
			r.post(room, notice(fmt.Sprint(edit%5), fmt.Sprint("working ", edit)))
			time.Sleep(50 * time.Millisecond)
		}
	})
	r.ann.AwaitFrom(room, r.account.ID, 4) // With the join, that is their burst.
	for n := range 5 {
		time.Sleep(*questionGap)
		asked := time.Now()
		r.ask(room, fmt.Sprint(n))
		t.Logf("answer %d took %v", n+1, time.Since(asked).Round(time.Millisecond))
	}
	assert.Zero(t, limited.Load())
	r.ann.AwaitFrom(room, r.account.ID, 10)
	r.awaitRequests(1, func(req bottest.Request) bool { return strings.Contains(string(req.Body), `"m.replace"`) })
}
