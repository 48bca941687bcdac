package bottest

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Proxy stands between a client and a homeserver. It records every request, and can spoil any.
type Proxy struct {
	// URL is the address to give the client in place of the homeserver's.
	URL string

	server   *httptest.Server
	upstream http.Handler

	mu       sync.Mutex // guards all below
	rule     func(Request) Fault
	requests []Request
	arrived  chan struct{} // closed and replaced for each request
}

// Request is a request as the client made it.
type Request struct {
	Method string
	Path   string
	Query  url.Values
	Body   []byte
}

// IsSend reports whether the request sends an event, other than state, to a room.
func (r Request) IsSend() bool {
	return r.Method == http.MethodPut && strings.Contains(r.Path, "/send/")
}

// IsSync reports whether the request is a sync.
func (r Request) IsSync() bool { return strings.HasSuffix(r.Path, "/sync") }

// PathHas matches the requests whose path holds each of the parts.
func PathHas(parts ...string) func(Request) bool {
	return func(r Request) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(r.Path, part) })
	}
}

// StartProxy starts a proxy on loopback that passes everything on to the homeserver.
func StartProxy(homeserver string) (*Proxy, error) {
	target, err := url.Parse(homeserver)
	if err != nil {
		return nil, err
	}
	p := &Proxy{arrived: make(chan struct{}), upstream: &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p, nil
}

// Close cuts every connection and stops the proxy.
func (p *Proxy) Close() {
	p.server.Config.Close() // Unlike the test server's own Close, this does not wait for long polls.
	p.server.Close()
}

// Intercept has rule choose the fault for each request from now on; a nil fault or a nil rule passes it on.
// The rule is called for one request at a time, so it can keep count, and it must not call the proxy.
func (p *Proxy) Intercept(rule func(Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rule = rule
}

// Always gives a fault to every request that matches. It replaces any other rule.
func (p *Proxy) Always(match func(Request) bool, fault Fault) {
	p.Intercept(func(r Request) Fault {
		if match(r) {
			return fault
		}
		return nil
	})
}

// Next gives the faults, one each, to the next requests that match. It replaces any other rule.
func (p *Proxy) Next(match func(Request) bool, faults ...Fault) {
	p.Intercept(func(r Request) (fault Fault) {
		if len(faults) > 0 && match(r) {
			fault, faults = faults[0], faults[1:]
		}
		return fault
	})
}

// Requests returns the requests so far that match, oldest first.
func (p *Proxy) Requests(match func(Request) bool) []Request {
	p.mu.Lock()
	requests := slices.Clone(p.requests)
	p.mu.Unlock()
	return slices.DeleteFunc(requests, func(r Request) bool { return !match(r) })
}

// Await returns the requests that match, once at least n have arrived. They may not be answered yet.
func (p *Proxy) Await(ctx context.Context, n int, match func(Request) bool) ([]Request, error) {
	for {
		p.mu.Lock()
		arrived := p.arrived
		p.mu.Unlock()
		requests := p.Requests(match)
		if len(requests) >= n {
			return requests, nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return requests, context.Cause(ctx)
		}
	}
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if fault := p.record(Request{r.Method, r.URL.Path, r.URL.Query(), body}); fault != nil {
		fault(w, r, p.upstream)
	} else {
		p.upstream.ServeHTTP(w, r)
	}
}

func (p *Proxy) record(request Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	close(p.arrived)
	p.arrived = make(chan struct{})
	if p.rule == nil {
		return nil
	}
	return p.rule(request)
}

// Fault serves one request in the homeserver's place.
type Fault func(w http.ResponseWriter, r *http.Request, homeserver http.Handler)

// Refuse answers with the status and body. The homeserver sees nothing.
func Refuse(status int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body) // The client may have gone.
	}
}

// Cut cuts the connection. The homeserver sees nothing.
func Cut() Fault {
	return func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
}

// LoseReply lets the homeserver carry the request out, then cuts the connection.
func LoseReply() Fault {
	return func(_ http.ResponseWriter, r *http.Request, homeserver http.Handler) {
		homeserver.ServeHTTP(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())))
		panic(http.ErrAbortHandler)
	}
}

// Hold passes the request on once release is closed. If the client gives up first, the homeserver sees nothing.
func Hold(release <-chan struct{}) Fault {
	return func(w http.ResponseWriter, r *http.Request, homeserver http.Handler) {
		select {
		case <-release:
			homeserver.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// ForgetTransaction passes a send on under a new transaction id, as if the homeserver had forgotten the old one.
func ForgetTransaction() Fault {
	return func(w http.ResponseWriter, r *http.Request, homeserver http.Handler) {
		r, ending := r.Clone(r.Context()), rand.Text()
		r.URL.Path, r.URL.RawPath = r.URL.Path+ending, r.URL.EscapedPath()+ending
		homeserver.ServeHTTP(w, r)
	}
}
