package store

import "steward/store/record"

// AddOutput puts an output in the outbox.
func (tx *Tx) AddOutput(o record.Output) error {
	return tx.exec(`INSERT INTO outputs (kind, room, thread, text, reply_to, asker, key) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		o.Kind, o.Address.Room, o.Address.Thread, o.Text, o.ReplyTo, o.Asker, o.Key)
}

// Outputs returns all that was posted for a room, sent or not, oldest first.
func (r Reader) Outputs(room record.RoomKey) ([]record.Output, error) {
	return all(r, func(o *record.Output) []any {
		return []any{&o.Kind, &o.Address.Room, &o.Address.Thread, &o.Text, &o.ReplyTo, &o.Asker, &o.Key}
	}, `SELECT kind, room, thread, text, reply_to, asker, key FROM outputs WHERE room = ? ORDER BY id`, room)
}
