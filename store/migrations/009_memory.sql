-- Notes, and the full-text indexes of notes and transcripts. An index holds words only, and reads its text from a view.
--
-- FTS4 keeps a separate tree for each value of its language id, here called the shelf. A room has a shelf for each level
-- of rights, so a search neither finds nor reads what belongs to others. Tool output has shelves of its own, the odd ones,
-- since it is long enough to hold any few words and would crowd out what people said.

CREATE TABLE notes (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    room   INTEGER NOT NULL REFERENCES rooms,
    rights INTEGER NOT NULL CHECK (rights IN (1, 2)),
    author TEXT NOT NULL,
    at     INTEGER NOT NULL,
    text   TEXT NOT NULL
) STRICT;
CREATE INDEX notes_room ON notes (room, rights);

CREATE VIEW shelved_notes AS SELECT id AS rowid, text, room * 8 + rights * 2 AS shelf, author AS speaker, at, 0 AS held_by FROM notes;
CREATE VIRTUAL TABLE note_words USING fts4(text, content=shelved_notes, languageid=shelf, matchinfo=fts3, tokenize=unicode61 "remove_diacritics=2");

CREATE TRIGGER note_added AFTER INSERT ON notes BEGIN
    INSERT INTO note_words (docid, text, shelf) SELECT rowid, text, shelf FROM shelved_notes WHERE rowid = new.id;
END;
CREATE TRIGGER note_deleted BEFORE DELETE ON notes BEGIN
    DELETE FROM note_words WHERE docid = old.id;
END;

-- What is searchable of an entry. It depends on nothing that changes but the entry's text, so an entry's words can
-- always be taken out again.
CREATE VIEW shelved_entries AS SELECT * FROM (
    SELECT e.id AS rowid,
        CASE -- without the harness's line in square brackets
            WHEN e.role <> 'user' OR e.text NOT GLOB '[[]*' THEN e.text
            WHEN instr(e.text, ']' || char(10)) THEN substr(e.text, instr(e.text, ']' || char(10)) + 2)
            WHEN e.text NOT GLOB '*]' THEN e.text
        END AS text,
        c.room * 8 + c.rights * 2 + (e.role = 'tool' OR e.role = 'user' AND e.text GLOB '[[]Job *') AS shelf,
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
        AND (t.traits & 8 = 0 OR e.role = 'assistant' AND json_array_length(e.calls) = 0) -- of routine work, only the message that ends it
) WHERE text <> '' AND text NOT GLOB '[[]From memory*'; -- store.Recalled
CREATE VIRTUAL TABLE entry_words USING fts4(text, content=shelved_entries, languageid=shelf, matchinfo=fts3, tokenize=unicode61 "remove_diacritics=2");
INSERT INTO entry_words (entry_words) VALUES ('automerge=8'); -- so that no commit pays for merging a large tree

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO entry_words (docid, text, shelf) SELECT rowid, text, shelf FROM shelved_entries WHERE rowid = new.id;
END;
CREATE TRIGGER entry_changing BEFORE UPDATE OF text, calls ON entries BEGIN
    DELETE FROM entry_words WHERE docid = old.id;
END;
CREATE TRIGGER entry_changed AFTER UPDATE OF text, calls ON entries BEGIN
    INSERT INTO entry_words (docid, text, shelf) SELECT rowid, text, shelf FROM shelved_entries WHERE rowid = new.id;
END;
CREATE TRIGGER entry_deleted BEFORE DELETE ON entries BEGIN
    DELETE FROM entry_words WHERE docid = old.id;
END;

-- An upgrade can give one room's notes and conversations to another, and their words must change shelves with them.
CREATE TRIGGER note_moving BEFORE UPDATE OF room ON notes BEGIN
    DELETE FROM note_words WHERE docid = old.id;
END;
CREATE TRIGGER note_moved AFTER UPDATE OF room ON notes BEGIN
    INSERT INTO note_words (docid, text, shelf) SELECT rowid, text, shelf FROM shelved_notes WHERE rowid = new.id;
END;
CREATE TRIGGER conversation_moving BEFORE UPDATE OF room ON conversations
WHEN NOT EXISTS (SELECT 1 FROM conversations WHERE (room, thread, rights, scope, key) = (new.room, new.thread, new.rights, new.scope, new.key))
BEGIN
    DELETE FROM entry_words WHERE docid IN (SELECT id FROM entries WHERE conversation = old.id);
END;
CREATE TRIGGER conversation_moved AFTER UPDATE OF room ON conversations BEGIN
    INSERT INTO entry_words (docid, text, shelf) SELECT rowid, text, shelf FROM shelved_entries
        WHERE rowid IN (SELECT id FROM entries WHERE conversation = new.id);
END;
