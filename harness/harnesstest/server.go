package harnesstest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"
)

// deadline is how long a test waits for a request. It is long so that a busy machine fails no test.
const deadline = 4 * time.Minute

// Server is an OpenAI-compatible endpoint whose requests each wait until the test replies.
type Server struct {
	URL string

	t        *testing.T
	requests chan *Request
	mu       sync.Mutex
	bodies   strings.Builder
}

// Request is a model call that waits for its reply.
type Request struct {
	openai.ChatCompletionRequest
	reply chan openai.ChatCompletionStreamChoice
}

// NewServer starts a server for as long as the test runs.
func NewServer(t *testing.T) *Server {
	s := &Server{t: t, requests: make(chan *Request)}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	s.URL = server.URL + "/v1"
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	req := &Request{reply: make(chan openai.ChatCompletionStreamChoice, 1)}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &req.ChatCompletionRequest) != nil {
		http.Error(w, "unreadable request", http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.bodies.Write(body)
	s.mu.Unlock()
	select {
	case s.requests <- req:
	case <-r.Context().Done():
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case choice := <-req.reply:
			chunk, _ := json.Marshal(openai.ChatCompletionStreamResponse{Choices: []openai.ChatCompletionStreamChoice{choice}})
			if fmt.Fprintf(w, "data: %s\n\n", chunk); choice.FinishReason != "" {
				fmt.Fprint(w, "data: [DONE]\n\n")
				return
			}
			_ = http.NewResponseController(w).Flush() // The client may have gone.
		case <-r.Context().Done():
			return
		}
	}
}

// Expect waits for the next request, and fails the test unless what is new in it holds text.
func (s *Server) Expect(text string) *Request {
	s.t.Helper()
	select {
	case req := <-s.requests:
		if !strings.Contains(req.News(), text) {
			s.t.Fatalf("the model expected %q, and was asked:\n%s", text, req.News())
		}
		return req
	case <-time.After(deadline):
		s.t.Fatalf("the model was never asked %q", text)
		return nil
	}
}

// Heard returns the bodies of all requests so far.
func (s *Server) Heard() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies.String()
}

// News is the text of the messages that follow the model's last.
func (r *Request) News() string {
	var news string
	for _, m := range r.Messages {
		if news += m.Content + "\n"; m.Role == openai.ChatMessageRoleAssistant || m.Role == openai.ChatMessageRoleSystem {
			news = ""
		}
	}
	return news
}

// Write streams text, and leaves the reply open.
func (r *Request) Write(text string) {
	r.reply <- openai.ChatCompletionStreamChoice{Delta: openai.ChatCompletionStreamChoiceDelta{Content: text}}
}

func (r *Request) finish(delta openai.ChatCompletionStreamChoiceDelta) {
	r.reply <- openai.ChatCompletionStreamChoice{Delta: delta, FinishReason: openai.FinishReasonStop}
}

// Say replies with text.
func (r *Request) Say(text string) { r.finish(openai.ChatCompletionStreamChoiceDelta{Content: text}) }

// Call replies with a call of a tool. The arguments are JSON.
func (r *Request) Call(tool, arguments string) {
	r.finish(openai.ChatCompletionStreamChoiceDelta{
		ToolCalls: []openai.ToolCall{{Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: tool, Arguments: arguments}}},
	})
}
