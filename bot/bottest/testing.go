package bottest

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/event"
	"maunium.net/go/mautrix/id"
)

// Deadline is how long a test waits for any one thing. It is long so that a busy machine fails no test.
const Deadline = 3 * time.Minute

var shared *Server

// Main is the body of a TestMain. It opens the homeserver that the package's tests share.
func Main(m *testing.M) {
	var err error
	if shared, err = Open(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer shared.Close()
	m.Run()
}

// Context returns a context that ends after Deadline, or with the test.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Deadline)
	t.Cleanup(cancel)
	return ctx
}

// Shared returns the homeserver that Main opened.
func Shared(t testing.TB) *Server {
	t.Helper()
	require.NotNil(t, shared, "call bottest.Main from TestMain")
	return shared
}

// NewAccount registers a fresh account on the shared homeserver.
func NewAccount(t testing.TB, name string) Account {
	t.Helper()
	return Shared(t).NewAccount(t, name)
}

// NewAccount registers a fresh account on this homeserver.
func (s *Server) NewAccount(t testing.TB, name string) Account {
	t.Helper()
	account, err := s.Register(Context(t), name)
	require.NoError(t, err)
	return account
}

// NewProxy starts a proxy to the shared homeserver, for as long as the test runs.
func NewProxy(t testing.TB) *Proxy {
	t.Helper()
	return Shared(t).NewProxy(t)
}

// NewProxy starts a proxy to this homeserver, for as long as the test runs.
func (s *Server) NewProxy(t testing.TB) *Proxy {
	t.Helper()
	proxy, err := StartProxy(s.URL)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

// Person is a Client whose errors fail a test.
type Person struct {
	*Client
	t testing.TB
}

// NewPerson makes a person with a fresh account on the shared homeserver.
func NewPerson(t testing.TB, name string) *Person {
	t.Helper()
	return Shared(t).NewPerson(t, name)
}

// NewPerson makes a person with a fresh account on this homeserver.
func (s *Server) NewPerson(t testing.TB, name string) *Person {
	t.Helper()
	client, err := Connect(Context(t), s.NewAccount(t, name))
	require.NoError(t, err)
	return &Person{client, t}
}

// CreateRoom makes a private room and invites the guests.
func (p *Person) CreateRoom(privacy Privacy, guests ...id.UserID) id.RoomID {
	p.t.Helper()
	room, err := p.Client.CreateRoom(Context(p.t), privacy, guests...)
	require.NoError(p.t, err)
	return room
}

// Invite invites a guest.
func (p *Person) Invite(room id.RoomID, guest id.UserID) {
	p.t.Helper()
	_, err := p.API.InviteUser(Context(p.t), room, &mautrix.ReqInviteUser{UserID: guest})
	require.NoError(p.t, err)
}

// Join accepts an invitation.
func (p *Person) Join(room id.RoomID) {
	p.t.Helper()
	_, err := p.API.JoinRoomByID(Context(p.t), room)
	require.NoError(p.t, err)
}

// Leave leaves the room.
func (p *Person) Leave(room id.RoomID) {
	p.t.Helper()
	_, err := p.API.LeaveRoom(Context(p.t), room)
	require.NoError(p.t, err)
}

// Upgrade replaces a room with one of that version, and invites nobody to it.
func (p *Person) Upgrade(room id.RoomID, version id.RoomVersion) id.RoomID {
	p.t.Helper()
	var upgraded event.TombstoneEventContent
	_, err := p.API.MakeRequest(Context(p.t), http.MethodPost, p.API.BuildClientURL("v3", "rooms", room, "upgrade"),
		map[string]id.RoomVersion{"new_version": version}, &upgraded)
	require.NoError(p.t, err)
	return upgraded.ReplacementRoom
}

// SayAll sends many text messages in order. It is quicker than Say, since only the first looks for new members and devices.
func (p *Person) SayAll(room id.RoomID, texts []string) {
	p.t.Helper()
	p.Say(room, texts[0])
	for _, text := range texts[1:] {
		_, err := p.send(Context(p.t), room, event.EventMessage, &event.MessageEventContent{MsgType: event.MsgText, Body: text})
		require.NoError(p.t, err)
	}
}

// Say sends a text message.
func (p *Person) Say(room id.RoomID, text string, options ...Option) id.EventID {
	p.t.Helper()
	sent, err := p.Client.Say(Context(p.t), room, text, options...)
	require.NoError(p.t, err)
	return sent
}

// Send sends any content that can be written as JSON.
func (p *Person) Send(room id.RoomID, kind event.Type, content any) id.EventID {
	p.t.Helper()
	sent, err := p.Client.Send(Context(p.t), room, kind, content)
	require.NoError(p.t, err)
	return sent
}

// Read returns the room as it is now.
func (p *Person) Read(room id.RoomID) View {
	p.t.Helper()
	return p.Await(room, func(View) bool { return true })
}

// Await returns the room as soon as ready accepts it.
func (p *Person) Await(room id.RoomID, ready func(View) bool) View {
	p.t.Helper()
	view, err := p.Client.Await(Context(p.t), room, ready)
	require.NoError(p.t, err, "%s waited in vain, and saw the members %v and the messages %v", p.ID, view.Members, view.Messages)
	return view
}

// AwaitMessage returns the oldest message that matches, once there is one.
func (p *Person) AwaitMessage(room id.RoomID, match func(Message) bool) Message {
	p.t.Helper()
	messages := p.Await(room, func(v View) bool { return slices.ContainsFunc(v.Messages, match) }).Messages
	return messages[slices.IndexFunc(messages, match)]
}

// AwaitFrom returns the sender's messages, once there are at least n.
func (p *Person) AwaitFrom(room id.RoomID, sender id.UserID, n int) []Message {
	p.t.Helper()
	return p.Await(room, func(v View) bool { return len(v.From(sender)) >= n }).From(sender)
}

// AwaitJoin waits until the user is in the room.
func (p *Person) AwaitJoin(room id.RoomID, user id.UserID) {
	p.t.Helper()
	p.Await(room, func(v View) bool { return v.Joined(user) })
}
