package bot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"maunium.net/go/mautrix"

	"steward/store"
)

// maxRefusalBytes is how much of a 401 is read, to learn its cause.
const maxRefusalBytes = 1 << 20

// tokens is the transport of a login whose access token expires. It renews the token under the session's requests,
// which notice nothing. The library does so only for OAuth logins.
type tokens struct {
	next      http.RoundTripper
	anonymous *mautrix.Client
	store     *store.Store

	renewing sync.Mutex
	current  atomic.Pointer[grant]
}

// grant is a pair of tokens. It is stored before it is used, because using it voids the pair before.
type grant struct {
	access, refresh string
	renewAt         time.Time // zero if the lifetime is unknown
}

func newGrant(granted *mautrix.RespLogin) grant {
	g := grant{access: granted.AccessToken, refresh: granted.RefreshToken}
	if lifetime := time.Duration(granted.ExpiresInMS) * time.Millisecond; lifetime > 0 && g.refresh != "" {
		g.renewAt = time.Now().Add(lifetime - min(lifetime/2, 2*pollTimeout))
	}
	return g
}

// RoundTrip sends a request with the newest token, and once more with a newer if that one has expired.
// If there is no newer to be had, the caller gets the refusal.
func (t *tokens) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Header.Get("Authorization") == "" { // as after a redirect to another host
		return t.next.RoundTrip(req)
	}
	used := t.current.Load()
	response, err := t.next.RoundTrip(used.authorize(req))
	if err != nil || !tokenUnknown(response) {
		return response, err
	}
	if err := t.renew(req.Context(), used); err != nil {
		if loggedOut(err) || refused(err) {
			return response, nil
		}
		return nil, err
	}
	again := t.current.Load().authorize(req)
	if req.GetBody != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.next.RoundTrip(again)
}

func (g *grant) authorize(req *http.Request) *http.Request {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+g.access)
	return req
}

// tokenUnknown reports whether a response refuses the token. If so, its body is in memory and need not be closed.
func tokenUnknown(response *http.Response) bool {
	if response.StatusCode != http.StatusUnauthorized {
		return false
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes)) // What is cut off is no JSON.
	response.Body = io.NopCloser(bytes.NewReader(body))
	var refusal mautrix.RespError
	return json.Unmarshal(body, &refusal) == nil && refusal.ErrCode == mautrix.MUnknownToken.ErrCode
}

// renewEarly renews a token that is about to expire, so that no answer has to wait for that.
func (t *tokens) renewEarly(ctx context.Context) error {
	if g := t.current.Load(); !g.renewAt.IsZero() && time.Now().After(g.renewAt) {
		return t.renew(ctx, g)
	}
	return nil
}

// renew replaces a grant, unless another request has done so.
func (t *tokens) renew(ctx context.Context, old *grant) error {
	t.renewing.Lock()
	defer t.renewing.Unlock()
	if t.current.Load() != old {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var granted mautrix.RespLogin
	_, err := t.anonymous.MakeRequest(ctx, http.MethodPost, t.anonymous.BuildClientURL("v3", "refresh"),
		map[string]string{"refresh_token": old.refresh}, &granted)
	if err == nil && granted.AccessToken == "" {
		err = errMalformed
	}
	if err != nil {
		return fmt.Errorf("renew the access token: %w", err)
	}
	granted.RefreshToken = cmp.Or(granted.RefreshToken, old.refresh)
	fresh := newGrant(&granted)
	if err := t.store.Update(func(tx *store.Tx) error { return tx.SetTokens(fresh.access, fresh.refresh) }); err != nil {
		return fmt.Errorf("store the access token: %w", err)
	}
	t.current.Store(&fresh)
	return nil
}
