package store

import "steward/store/record"

// AddOutputEvent records that an event shows an output, if that is about anything.
func (tx *Tx) AddOutputEvent(room record.RoomKey, id record.EventID, output record.OutputID) error {
	return tx.exec(`INSERT INTO output_events (room, id, output)
		SELECT room, ?2, id FROM outputs WHERE room = ?1 AND id = ?3 AND about != '' ON CONFLICT DO NOTHING`, room, id, output)
}

// TappedOutput returns the output that an event shows, or ErrNotFound if it never was about anything.
func (r Reader) TappedOutput(room record.RoomKey, id record.EventID) (record.Output, error) {
	return one(r, outputColumns, `SELECT `+outputNames+` FROM outputs
		WHERE id = (SELECT output FROM output_events WHERE room = ? AND id = ?)`, room, id)
}
