-- What the bot has read. Here and in entries, a message of the bot's own goes by its record.OwnEvent.

-- The latest that allowed people and the bot have said in each room. A row with no text is a message that cannot be read.
CREATE TABLE talk (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    room      INTEGER NOT NULL REFERENCES rooms,
    thread    TEXT NOT NULL,
    event     TEXT NOT NULL,
    sender    TEXT NOT NULL,    -- empty for the bot
    rights    INTEGER NOT NULL, -- the sender's then, or those of whom the bot spoke for
    at        INTEGER NOT NULL,
    text      TEXT NOT NULL,
    quotes    TEXT NOT NULL,    -- the message that it replies to
    file      TEXT NOT NULL,    -- where its file is, as package bot writes it
    recalled  INTEGER NOT NULL, -- it is here only because a later message refers to it
    edited_at INTEGER NOT NULL DEFAULT 0,
    UNIQUE (room, event)
) STRICT;
CREATE INDEX talk_room ON talk (room);

-- What a request brings of a file: its own, or that of the message which it replies to.
CREATE TABLE enclosures (
    conversation INTEGER NOT NULL REFERENCES conversations,
    request      TEXT NOT NULL,
    source       TEXT NOT NULL, -- the message with the file
    text         TEXT NOT NULL,
    first_image  INTEGER NOT NULL,
    images       INTEGER NOT NULL
) STRICT;
CREATE INDEX enclosures_by_request ON enclosures (conversation, request);

-- Requests that wait for a download, or behind one of their sender's that does.
CREATE TABLE arrivals (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    room    INTEGER NOT NULL REFERENCES rooms,
    event   TEXT NOT NULL,
    sender  TEXT NOT NULL,
    message TEXT NOT NULL -- as package bot writes it
) STRICT;
CREATE INDEX arrivals_room ON arrivals (room, sender);

CREATE INDEX entries_by_event ON entries (conversation, event);
CREATE INDEX inputs_by_event ON inputs (conversation, event);
CREATE INDEX tasks_by_event ON tasks (room, event);
CREATE INDEX outputs_room ON outputs (room);
CREATE INDEX entries_recalling ON entries (conversation) WHERE instr(text, '[From memory'); -- store.Recalled
CREATE INDEX inputs_recalling ON inputs (conversation) WHERE instr(text, '[From memory');
