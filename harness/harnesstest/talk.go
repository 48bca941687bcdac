package harnesstest

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"steward/harness"
	"steward/store"
	"steward/store/record"
)

// said makes a message whose event is named by its text, or by the word before "=" if there is one: "m1=TEXT".
func said(sender string, address record.Address, text string) harness.Message {
	text, quotes, _ := strings.Cut(text, " <- ")
	event := text
	if name, rest, named := strings.Cut(text, "="); named && len(name) == 2 {
		event, text = name, rest
	}
	return harness.Message{Sender: person(sender), Address: address, Event: record.EventID(event), Text: text, Quotes: record.EventID(quotes)}
}

func addressOf(args []string) record.Address {
	room, thread, _ := strings.Cut(append(args, "home")[0], "/")
	return record.Address{Room: record.RoomKey(slices.Index(roomNames, record.RoomID(room)) + 1), Thread: record.EventID(thread)}
}

func (s *Scene) playTalk(verb string, args []string, text string) bool {
	if !slices.Contains([]string{"join", "aside", "edit", "redact"}, verb) {
		return false
	}
	m := said(args[0], addressOf(args[1:]), strings.ReplaceAll(text, `\n`, "\n"))
	s.update(func(tx *harness.Tx) (err error) {
		switch verb {
		case "join":
			_, err = tx.SetMember(m.Address.Room, m.Sender, true)
			return cmp.Or(err, tx.SetMemberName(m.Address.Room, m.Sender, m.Text))
		case "aside":
			_, err = tx.Overhear(m)
			return err
		case "edit":
			return tx.Edit(m)
		}
		if args[0] == "bot" {
			m.Sender = ""
		}
		return tx.Redact(m.Address.Room, m.Event, m.Sender)
	})
	return true
}

func (r *rig) redact(in record.Input) {
	r.update(func(tx *harness.Tx) error { return tx.Redact(in.Address.Room, in.Event, in.Sender) })
}

// Stored reports whether a text is anywhere in the bytes of the database in a folder, its free pages and its log included.
func Stored(t testing.TB, dir, text string) bool {
	files, err := filepath.Glob(filepath.Join(dir, store.FileName+"*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	return slices.ContainsFunc(files, func(file string) bool {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		return bytes.Contains(data, []byte(text))
	})
}

// Stored reports whether a text is anywhere in the scene's database.
func (s *Scene) Stored(text string) bool { return Stored(s.t, filepath.Join(s.dir, "data"), text) }
