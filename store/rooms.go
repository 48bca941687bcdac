package store

import "steward/store/record"

// RoomKey returns our key for a room, making one if the room is new.
func (tx *Tx) RoomKey(id record.RoomID) (record.RoomKey, error) {
	if err := tx.exec(`INSERT INTO rooms (id) VALUES (?) ON CONFLICT DO NOTHING`, id); err != nil {
		return 0, err
	}
	return one(tx.Reader, itself[record.RoomKey], `SELECT key FROM rooms WHERE id = ?`, id)
}
