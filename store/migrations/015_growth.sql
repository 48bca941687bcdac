-- A file that is still to be sent is kept in parts, since SQLite and its driver each hold several copies of a value.

DROP TRIGGER drop_output_file;
ALTER TABLE output_files RENAME TO whole_files;
CREATE TABLE output_files (
    output INTEGER NOT NULL REFERENCES outputs ON DELETE CASCADE,
    part   INTEGER NOT NULL,
    data   BLOB NOT NULL,
    PRIMARY KEY (output, part)
) STRICT;
INSERT INTO output_files SELECT output, 0, data FROM whole_files;
DROP TABLE whole_files;
CREATE TRIGGER drop_output_file AFTER UPDATE OF state ON outputs WHEN new.file != '' AND new.state != 'unsent'
BEGIN
    DELETE FROM output_files WHERE output = new.id;
END;

-- Every shelf's number is doubled, so that none has a neighbour. When FTS4 merges a shelf into one segment, it drops
-- the words of erased entries only if the next shelf has no new segment.

DROP VIEW shelved_notes;
CREATE VIEW shelved_notes AS SELECT id AS rowid, text, room * 16 + rights * 4 AS shelf, author AS speaker, at, 0 AS held_by FROM notes;

DROP VIEW shelved_entries;
-- What is searchable of an entry. It depends on nothing that changes but the entry's text, so an entry's words can
-- always be taken out again.
CREATE VIEW shelved_entries AS SELECT * FROM (
    SELECT e.id AS rowid,
        CASE -- without the harness's line in square brackets
            WHEN e.role <> 'user' OR e.text NOT GLOB '[[]*' THEN e.text
            WHEN instr(e.text, ']' || char(10)) THEN substr(e.text, instr(e.text, ']' || char(10)) + 2)
            WHEN e.text NOT GLOB '*]' THEN e.text
        END AS text,
        c.room * 16 + c.rights * 4 + 2 * (e.role = 'tool' OR e.role = 'user' AND e.text GLOB '[[]Job *') AS shelf,
        CASE
            WHEN e.role = 'assistant' THEN 'you'
            WHEN e.role = 'user' AND instr(e.text, '[' || t.sender || ',') = 1 THEN t.sender
            WHEN e.role = 'user' THEN 'background work'
            ELSE 'a tool'
        END AS speaker,
        t.at,
        iif(e.left_out, 0, e.turn) AS held_by -- the turn whose requests still hold it
    FROM entries AS e JOIN turns AS t ON t.id = e.turn JOIN conversations AS c ON c.id = e.conversation
    WHERE c.scope IN ('', 'worker')
        AND (e.role <> 'user' OR e.event = '' OR e.text GLOB '[[]@*') -- not what a message has brought: a match would lose its quotation marks
        AND (e.role <> 'user' OR NOT t.steered OR e.text GLOB '[[]*') -- not the frame of a steered question
        AND (t.traits & 8 = 0 OR e.role = 'assistant' AND json_array_length(e.calls) = 0) -- of routine work, only the message that ends it
) WHERE text <> '' AND text NOT GLOB '[[]From memory*'; -- store.Recalled

-- A shelf has 1,024 levels. They pass through negative numbers, since each must be unique all the way.
UPDATE note_words_segdir SET level = -1 - (level + level / 1024 * 1024);
UPDATE note_words_segdir SET level = -1 - level;
UPDATE entry_words_segdir SET level = -1 - (level + level / 1024 * 1024);
UPDATE entry_words_segdir SET level = -1 - level;
DELETE FROM entry_words_stat WHERE id = 1; -- the levels at which merges were to go on

-- A purge's key is now its room, and was 1 for all rooms.
INSERT INTO timers (kind, key, due, sequence) SELECT kind, rooms.key, due, 1 FROM timers, rooms WHERE kind = 'purge' AND timers.key = 1 AND due > 0
ON CONFLICT DO NOTHING;

-- A redaction finds its rows by these. Each has a condition that only those statements state, or the planner would
-- take it for other queries in place of a far smaller index of what is unfinished.

DROP INDEX outputs_room;
DROP INDEX tasks_by_event;
CREATE INDEX outputs_by_kind ON outputs (room, kind, reply_to) WHERE text <> '';
CREATE INDEX tasks_by_event ON tasks (room, event) WHERE event <> '';
CREATE INDEX inputs_by_task ON inputs (task) WHERE task <> 0;
CREATE INDEX turns_by_task ON turns (task) WHERE task <> 0;
CREATE INDEX entries_reasoning ON entries (turn) WHERE opaque <> 'null';
CREATE INDEX entries_prompting ON entries (turn) WHERE role = 'user' AND event = '';
CREATE INDEX entries_quoting ON entries (conversation) WHERE role = 'user' AND event GLOB 'output *';

-- An entry's left_out of 2 counts only from this id on, so that dropping a summary need not rewrite all that it covered.
ALTER TABLE conversations ADD COLUMN summary_from INTEGER NOT NULL DEFAULT 0;
CREATE INDEX entries_summarised ON entries (conversation) WHERE left_out = 2;
