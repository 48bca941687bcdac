package harness

import (
	"slices"
	"strings"
	"time"

	"steward/harness/agent"
	"steward/harness/core"
	"steward/harness/secret"
	"steward/store/record"
)

// Options are the harness's settings. Runtime and Location are required.
type Options struct {
	core.Policy // its mode holds where !mode has chosen none
	Runtime     agent.Runtime
	Location    *time.Location
	Admins      []record.UserID
	Users       []string // an id, or "*:server" for everyone on that server
	UserTools   []string // the names of the Listed tools that users are offered
	Secrets     *secret.Masker
}

func (o *Options) rights(user record.UserID) record.Rights {
	_, server, _ := strings.Cut(string(user), ":")
	switch {
	case slices.Contains(o.Admins, user):
		return record.Admin
	case slices.Contains(o.Users, string(user)), slices.Contains(o.Users, "*:"+server):
		return record.User
	}
	return record.Stranger
}
