package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachWayOfBuildingGivesAVersion(t *testing.T) {
	const unfilled, pseudo = "$Format:%h$", "v0.0.0-20260102030405-0123456789ab"
	for name, c := range map[string]struct{ stamped, archived, module, want string }{
		"make in a clone":               {"v1.2.0-dirty", unfilled, pseudo, "v1.2.0-dirty"},
		"go build in a clone":           {"", unfilled, pseudo, pseudo},
		"an archive of a tag":           {"", "v1.2.0 0123456", "(devel)", "v1.2.0"},
		"an archive with no tag":        {"", " 0123456", "(devel)", "0123456"},
		"an archive in some other repo": {"", "v1.2.0 0123456", pseudo, "v1.2.0"},
		"a bare copy of the files":      {"", unfilled, "(devel)", "unknown"},
	} {
		assert.Equal(t, c.want, chooseVersion(c.stamped, c.archived, c.module), name)
	}
}
