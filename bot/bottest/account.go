package bottest

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

// Account is a registered user, logged in on one device that has no keys yet.
type Account struct {
	Homeserver string
	ID         id.UserID
	Password   string
	Token      string
	Device     id.DeviceID
}

// Register makes an account whose name is the given one, in lower case, with a random ending.
func (s *Server) Register(ctx context.Context, name string) (Account, error) {
	client, err := mautrix.NewClient(s.URL, "", "")
	if err != nil {
		return Account{}, err
	}
	request := &mautrix.ReqRegister[any]{Username: strings.ToLower(name + "-" + rand.Text()[:8]), Password: rand.Text()}
	response, err := client.RegisterDummy(ctx, request)
	if err != nil {
		return Account{}, fmt.Errorf("cannot register on %s, which must be running with open registration: %w", s.URL, err)
	}
	return Account{s.URL, response.UserID, request.Password, response.AccessToken, response.DeviceID}, nil
}

// LogIn returns the account on a new device.
func (a Account) LogIn(ctx context.Context) (Account, error) {
	client, err := mautrix.NewClient(a.Homeserver, "", "")
	if err != nil {
		return Account{}, err
	}
	granted, err := client.Login(ctx, &mautrix.ReqLogin{
		Type: mautrix.AuthTypePassword, Password: a.Password,
		Identifier: mautrix.UserIdentifier{Type: mautrix.IdentifierTypeUser, User: string(a.ID)},
	})
	if err != nil {
		return Account{}, err
	}
	a.Token, a.Device = granted.AccessToken, granted.DeviceID
	return a, nil
}
