package harnesstest

import (
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

// deadline is how long a test waits for a request. It is long so that a busy machine fails no test.
const deadline = 4 * time.Minute

// Server is a Script whose requests each wait until the test replies.
type Server struct {
	URL string

	t        *testing.T
	requests chan *Request
	mu       sync.Mutex
	bodies   strings.Builder
}

// NewServer starts a server for as long as the test runs.
func NewServer(t *testing.T) *Server {
	s := &Server{t: t, requests: make(chan *Request)}
	server := httptest.NewServer(Script(s.hear))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	s.URL = server.URL + "/v1"
	return s
}

func (s *Server) hear(req *Request) {
	s.mu.Lock()
	s.bodies.WriteString(req.Body)
	s.mu.Unlock()
	select {
	case s.requests <- req:
	case <-req.ctx.Done():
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
