package sandbox

import (
	"path/filepath"
	"slices"
	"strings"
)

const (
	networkAdvice  = "The sandbox gave this command no network but a loopback of its own. If it needs more, run it again with network: true."
	loopbackAdvice = "The sandbox gave this command no network, and this kernel cannot give it a loopback of its own. " +
		"If it needs either, run it again with network: true."
	filesAdvice = "The sandbox lets commands write only in the workspace, $HOME and $TMPDIR, and read only system folders " +
		"and toolchains besides. To read more, ask the operator to add the path to sandbox.read."
)

// What programs print, in lower case, when they run into the sandbox.
var (
	networkSigns = []string{
		"network is unreachable", "enetunreach", "name resolution", "could not resolve", "couldn't resolve", "no such host",
		"eai_again", "name or service not known", "unknownhost", "connection refused", "econnrefused", "couldn't connect",
		"could not connect",
	}
	fileSigns = []string{"permission denied", "read-only file system", "operation not permitted", "eacces"}
)

// Advice is one line that says what to ask for, if the output of command shows that the sandbox refused it something.
func (s *Sandbox) Advice(command Command, output string) string {
	if s.kernel.Mode == None {
		return ""
	}
	lower := strings.ToLower(output)
	shows := func(sign string) bool { return strings.Contains(lower, sign) }
	offline := !command.Network && slices.ContainsFunc(networkSigns, shows)
	switch {
	case offline && s.kernel.Mode == Landlock:
		return loopbackAdvice
	case offline:
		return networkAdvice
	case slices.ContainsFunc(fileSigns, shows) || s.missesHostPath(output):
		return filesAdvice
	}
	return ""
}

// missesHostPath reports whether output calls a path missing that is out of reach, as all such are in a new root.
// It does not look at the host's files, so it tells nothing about them.
func (s *Sandbox) missesHostPath(output string) bool {
	visible := slices.Concat(s.reach.Write, s.reach.Read, systemPaths, []string{"/proc", "/dev"})
	for line := range strings.Lines(output) {
		if !strings.Contains(strings.ToLower(line), "no such file or directory") {
			continue
		}
		for _, word := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" :'\"‘’", r) }) {
			if filepath.IsAbs(word) && !withinAny(filepath.Clean(word), visible) {
				return true
			}
		}
	}
	return false
}
