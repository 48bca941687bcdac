package anthropic

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"strings"

	"steward/harness/model"
)

// The API signs thinking together with everything ahead of it, and refuses it once any of that has changed:
// after new instructions, say, or with old turns left out. So a reply is sealed with a digest of what was asked,
// and its thinking goes back only while the seal holds. Later replies are sealed to the history without it.

// opaque is a reply that has thinking in it.
type opaque struct {
	Seal   string  `json:"seal"`
	Blocks []block `json:"blocks"` // in their order; a tool_use only holds the place of a call
}

// prefix is a running digest of a request.
type prefix struct{ digest hash.Hash }

func newPrefix(r request) prefix {
	p := prefix{sha256.New()}
	p.add(r.Tools)
	p.add(r.System)
	return p
}

func (p prefix) add(part any) {
	_ = json.NewEncoder(p.digest).Encode(part) // What does not encode fails when it is sent.
}

// seal stands for the prefix followed by a reply. It covers the reply's text so that a masked one is not sent unmasked.
func (p prefix) seal(text string, calls int) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(p.digest.Sum(nil), "%d %s", calls, strings.TrimSpace(text))))
}

func (b block) isThinking() bool { return b.Type == thinking || b.Type == redactedThinking }

// keepThinking returns the Opaque for a reply made of blocks.
func keepThinking(blocks []block, reply model.Reply, asked prefix) json.RawMessage {
	// A message may not end in thinking.
	for len(blocks) > 0 && blocks[len(blocks)-1].isThinking() {
		blocks = blocks[:len(blocks)-1]
	}
	if !slices.ContainsFunc(blocks, block.isThinking) {
		return nil
	}
	data, _ := json.Marshal(opaque{asked.seal(reply.Text, len(reply.Calls)), blocks}) // Strings always encode.
	return data
}

// withThinking returns a message's blocks as the model wrote them, if it had thinking and the API would accept that.
func withThinking(m model.Message, before prefix) ([]block, bool) {
	var kept opaque
	if len(m.Opaque) == 0 || json.Unmarshal(m.Opaque, &kept) != nil || kept.Seal != before.seal(m.Text, len(m.Calls)) {
		return nil, false
	}
	calls := m.Calls
	for i, b := range kept.Blocks {
		if b.Type == toolUse {
			kept.Blocks[i], calls = callBlock(calls[0]), calls[1:]
		}
	}
	return kept.Blocks, true
}
