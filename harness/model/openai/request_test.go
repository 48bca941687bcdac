package openai

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"steward/harness/model"
	"steward/harness/model/internal/wiretest"
	"steward/store/record"
)

func TestImagesOfResultsFollowInAUserMessage(t *testing.T) {
	req := wiretest.Illustrated()
	body := sent(t, model.Options{}, req).Body
	require.JSONEq(t, `[{"type":"text","text":"look"},{"type":"image_url","image_url":{"url":"data:image/png;base64,MQ=="}}]`, gjson.Get(body, "messages.0.content").Raw)
	require.Equal(t, "ok", gjson.Get(body, "messages.2.content").Str)

	req.Messages = append(req.Messages, model.Message{Role: record.RoleUser, Text: "and this"})
	steered := sent(t, model.Options{}, req).Body
	require.Equal(t, resultImagesText+"\n\nand this", gjson.Get(steered, "messages.4.content.0.text").Str)
	for _, body := range []string{body, steered} {
		require.Equal(t, `["user","assistant","tool","tool","user"]`, gjson.Get(body, "messages.#.role").Raw)
		require.Equal(t, `["data:image/png;base64,Mg==","data:image/png;base64,Mw=="]`, gjson.Get(body, "messages.4.content.#.image_url.url").Raw)
	}

	req.Messages[4] = model.Message{Role: record.RoleAssistant, Text: "seen"}
	req.Messages = append(req.Messages, hello.Messages...)
	require.True(t, strings.HasPrefix(sent(t, model.Options{}, req).Body, strings.TrimSuffix(body, "]}")), "a longer request extends the bytes")
}

func TestMistralsRulesAreLearnedFromItsRefusal(t *testing.T) {
	for refusal, status := range map[string]int{
		`{"object":"error","message":"Unexpected role 'user' after role 'tool'","type":"invalid_request_message_order"}`:                   400,
		`{"error":{"message":"Provider returned error","metadata":{"raw":"Unexpected role 'user' after role 'tool'"}}}`:                    400,
		`{"object":"error","message":"Tool call id was a but must be a-z, A-Z, 0-9, with a length of 9."}`:                                 400,
		`{"error":{"code":500,"message":"After the optional system message, conversation roles must alternate user and assistant roles"}}`: 500,
	} {
		bodies := make(chan string, 4)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies <- string(body)
			if strings.Contains(gjson.GetBytes(body, "messages.#.role").Raw, `"tool","user"`) {
				http.Error(w, refusal, status)
				return
			}
			fmt.Fprint(w, wiretest.Events(done))
		}))
		t.Cleanup(server.Close)
		provider := New(model.Options{BaseURL: server.URL})
		for range 2 {
			_, err := provider.Complete(t.Context(), wiretest.Illustrated())
			require.NoError(t, err)
		}
		require.Len(t, bodies, 3, "only the first is refused")
		<-bodies
		body := <-bodies
		require.Equal(t, body, <-bodies)
		require.Equal(t, `["user","assistant","tool","tool","assistant","user"]`, gjson.Get(body, "messages.#.role").Raw)
		require.Equal(t, `["call00000","call00001"]`, gjson.Get(body, "messages.1.tool_calls.#.id").Raw)
		require.Equal(t, `["call00000","call00001"]`, gjson.Get(body, "messages.#.tool_call_id").Raw)
	}
}
