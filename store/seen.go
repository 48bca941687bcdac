package store

import (
	"errors"

	"steward/store/record"
)

// Seen is what is known of an event. All but its Name is zero if the bot has not seen it.
type Seen struct {
	Name   record.EventID  // of the message that it is a part or an edit of
	Sender record.UserID   // empty if only its redaction was seen
	Output record.OutputID // if it is the bot's own
	Erased bool
}

// Seen returns what is known of an event.
func (r Reader) Seen(room record.RoomKey, id record.EventID) (Seen, error) {
	seen, err := one(r, func(s *Seen) []any { return []any{&s.Name, &s.Sender, &s.Output, &s.Erased} },
		`SELECT iif(edits = '', id, edits), sender, output, erased FROM events WHERE room = ? AND id = ?`, room, id)
	switch {
	case errors.Is(err, ErrNotFound):
		return Seen{Name: id}, nil
	case seen.Output != 0:
		seen.Name = record.OwnEvent(seen.Output)
	}
	return seen, err
}

// SeeEdit records an edit, and reports whether this is the first sight of it and its sender has sent the original.
func (tx *Tx) SeeEdit(room record.RoomKey, id, original record.EventID, sender record.UserID) (bool, error) {
	return tx.changes(`INSERT INTO events (room, id, sender, thread, edits)
		SELECT room, ?2, sender, '', id FROM events WHERE room = ?1 AND id = ?3 AND sender = ?4 AND edits = '' AND NOT erased
		ON CONFLICT DO NOTHING`, room, id, original, sender)
}

// SeeOutput records which output an event of the bot's shows. For an edit, that holds for its original too.
func (tx *Tx) SeeOutput(room record.RoomKey, id, original record.EventID, output record.OutputID) error {
	return tx.exec(`UPDATE events SET output = ?4 WHERE room = ?1 AND id IN (?2, ?3)`, room, id, original, output)
}

// SeeRedaction marks an event as erased, also if it has not been seen, and drops it if it waits for a key or a download.
func (tx *Tx) SeeRedaction(room record.RoomKey, id record.EventID) error {
	for _, statement := range []string{
		`INSERT INTO events (room, id, sender, thread, erased) VALUES (?, ?, '', '', TRUE) ON CONFLICT DO UPDATE SET erased = TRUE`,
		`DELETE FROM sealed_events WHERE room = ?1 AND ?2 IN (event ->> 'event_id',
			(SELECT edits FROM events WHERE room = ?1 AND id = sealed_events.event ->> 'event_id'))`,
		`DELETE FROM arrivals WHERE room = ? AND event = ?`,
	} {
		if err := tx.exec(statement, room, id); err != nil {
			return err
		}
	}
	return nil
}

// OutputText returns what an output says or, if that is nothing, the name of its file. An old one is ErrNotFound.
func (r Reader) OutputText(id record.OutputID) (string, error) {
	return one(r, itself[string], `SELECT iif(text = '', file, text) FROM outputs WHERE id = ?`, id)
}
