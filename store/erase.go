package store

import (
	"errors"

	"steward/store/record"
)

// inRoom matches the rows of all conversations of room ?1. With a unary plus before it, it only filters what an index has found.
const inRoom = `conversation IN (SELECT id FROM conversations WHERE room = ?1)`

// Trace is a conversation whose transcript has lost text to a redaction.
type Trace struct {
	Conversation record.ConversationID
	Summarised   bool // the summary covers the entry
}

const traceNames = ` RETURNING conversation, left_out = 2 AND id >= (SELECT summary_from FROM conversations AS c WHERE c.id = conversation)`

// These are as the indexes have them.
const (
	fromMessage = `tasks.room = ?1 AND event = ?2 AND event <> ''`
	// prompting matches what the harness has told the model for task ?4.
	prompting = `role = 'user' AND event = '' AND turn IN (SELECT id FROM turns WHERE task = ?4 AND task <> 0)`
)

func traceColumns(t *Trace) []any { return []any{&t.Conversation, &t.Summarised} }

// TasksFrom returns the tasks that a message has started.
func (r Reader) TasksFrom(room record.RoomKey, event record.EventID) ([]record.Task, error) {
	return all(r, taskColumns, selectTask+`WHERE `+fromMessage, room, event)
}

// EraseMessage removes a message and its files from every row that holds them under the message's name.
// The hidden reasoning of the turn that served it goes too, since that tends to repeat it.
func (tx *Tx) EraseMessage(room record.RoomKey, event record.EventID) ([]Trace, error) {
	const named = inRoom + ` AND event = ?2`
	for _, statement := range []string{
		`DELETE FROM images WHERE id IN (SELECT i.id FROM (
			SELECT first_image, images FROM entries WHERE ` + named + ` UNION SELECT first_image, images FROM inputs WHERE kind = 'chat' AND ` + named + `
			UNION SELECT first_image, images FROM enclosures WHERE source = ?2 AND ` + inRoom + `
		) CROSS JOIN images AS i ON first_image <> 0 AND i.id >= first_image AND i.id < first_image + images)`,
		`DELETE FROM talk WHERE room = ?1 AND event = ?2`,
		`DELETE FROM enclosures WHERE source = ?2 AND ` + inRoom,
		`UPDATE inputs SET text = '` + record.Erased + `', first_image = 0, images = 0 WHERE kind = 'chat' AND ` + named,
		`UPDATE tasks SET title = '` + record.Erased + `' WHERE ` + fromMessage,
		`UPDATE entries SET opaque = 'null' WHERE opaque <> 'null' AND turn IN (SELECT turn FROM inputs WHERE kind = 'chat' AND ` + named + `)`,
	} {
		if err := tx.exec(statement, room, event); err != nil {
			return nil, err
		}
	}
	return all(tx.Reader, traceColumns, `UPDATE entries SET text = '[A deleted message was here.]', first_image = 0, images = 0, opaque = 'null'
		WHERE `+named+traceNames, room, event)
}

// FirstPrompt returns the text of a task's first input, or nothing. Old inputs are pruned, so it looks in the transcript first.
func (r Reader) FirstPrompt(task record.Task) (string, error) {
	return one(r, itself[string], `SELECT coalesce(
		(SELECT text FROM entries WHERE +`+inRoom+` AND `+prompting+` AND text NOT GLOB '[[]*' ORDER BY id LIMIT 1),
		(SELECT text FROM inputs WHERE `+inRoom+` AND event = ?2 AND task = ?4 ORDER BY id LIMIT 1), '')`,
		task.Place.Room, task.Event, nil, task.ID)
}

// EraseExcerpt replaces a text where the harness has repeated it for a task, or to the room.
// It leaves alone what other tasks are told and what is put up for approval, so a redaction cannot rewrite those.
func (tx *Tx) EraseExcerpt(task record.Task, old, replacement string) ([]Trace, error) {
	const replaced = ` SET text = replace(text, ?2, ?3) WHERE instr(text, ?2) AND `
	room := task.Address.Room
	err := errors.Join(
		tx.exec(`UPDATE conversations SET notes = (
				SELECT json_group_array(json_set(value, '$.text', replace(value ->> 'text', ?2, ?3))) FROM json_each(notes))
			WHERE id = (SELECT conversation FROM tasks WHERE id = ?1) AND notes <> 'null'`, task.ID, old, replacement),
		tx.exec(`UPDATE compactions SET facts = replace(facts, ?2, ?3) WHERE `+inRoom, room, old, replacement),
		tx.exec(`UPDATE inputs`+replaced+`+`+inRoom+` AND task = ?4 AND task <> 0`, room, old, replacement, task.ID),
		tx.exec(`UPDATE outputs`+replaced+`room = ?1 AND text <> '' AND kind IN ('remark', 'notice')`, room, old, replacement),
		tx.exec(`UPDATE outputs`+replaced+`room = ?1 AND text <> '' AND kind = 'message' AND reply_to = ?4`, room, old, replacement, task.Event),
		tx.exec(`UPDATE talk`+replaced+`room = ?1 AND sender = ''`, room, old, replacement))
	if err != nil {
		return nil, err
	}
	return all(tx.Reader, traceColumns, `UPDATE entries`+replaced+`+`+inRoom+` AND id IN (SELECT id FROM entries WHERE `+prompting+`
		UNION ALL SELECT id FROM entries INDEXED BY entries_quoting WHERE `+inRoom+` AND role = 'user' AND event GLOB 'output *')`+traceNames, room, old, replacement, task.ID)
}

// EraseOutput removes the text of an output whose event was redacted, and of its draft, and ends what is left of it.
// A notice or a draft that changes again becomes a new event.
func (tx *Tx) EraseOutput(id record.OutputID) error {
	return tx.exec(`UPDATE outputs SET shown = '', edits = 0,
		text = iif(kind IN ('notice', 'draft') AND state = 'unsent', text, ?2), file = iif(file = '', '', ?2),
		state = iif(kind NOT IN ('notice', 'draft') AND state = 'unsent', 'refused', state)
		WHERE id IN (?1, (SELECT replaces FROM outputs WHERE id = ?1))`, id, record.Erased)
}

// Versions returns the texts under which a message can be found by a search.
func (r Reader) Versions(room record.RoomKey, event record.EventID) ([]string, error) {
	return all(r, itself[string], `SELECT text FROM shelved_entries WHERE rowid IN (SELECT id FROM entries WHERE `+inRoom+` AND event = ?2)`,
		room, event)
}

// Recollections returns the texts of a room's results that hold Recalled.
func (r Reader) Recollections(room record.RoomKey) ([]string, error) {
	return all(r, itself[string], `SELECT text FROM entries WHERE `+recalling+` UNION SELECT text FROM inputs WHERE kind = 'result' AND `+recalling, room)
}

// recalling is as the indexes on entries and inputs have it.
const recalling = inRoom + ` AND instr(text, '` + Recalled + `')`

// EraseRecollection drops one of those results.
func (tx *Tx) EraseRecollection(room record.RoomKey, text string) ([]Trace, error) {
	const dropped = ` SET text = '` + Recalled + `: dropped, since it held a message that was deleted.]' WHERE ` + recalling + ` AND text = ?2`
	if err := tx.exec(`UPDATE inputs`+dropped+` AND kind = 'result'`, room, text); err != nil {
		return nil, err
	}
	return all(tx.Reader, traceColumns, `UPDATE entries`+dropped+` AND +event = '' AND role <> 'assistant'`+traceNames, room, text)
}
