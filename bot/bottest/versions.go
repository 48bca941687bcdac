package bottest

import (
	"strconv"

	"github.com/stretchr/testify/require"
	"maunium.net/go/mautrix/id"
)

// NewestRoomVersion returns the highest room version that the homeserver has. From 12 on, a room's id names no server.
func (p *Person) NewestRoomVersion() id.RoomVersion {
	p.t.Helper()
	offered, err := p.API.Capabilities(Context(p.t))
	require.NoError(p.t, err)
	newest := 0
	for version := range offered.RoomVersions.Available {
		number, _ := strconv.Atoi(version) // An experimental one has a name.
		newest = max(newest, number)
	}
	return id.RoomVersion(strconv.Itoa(newest))
}
