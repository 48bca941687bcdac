-- Rooms, the bot's account and the outbox. Times are microseconds since 1970, or 0 for none.

CREATE TABLE account (
    only    INTEGER PRIMARY KEY CHECK (only = 1),
    user_id TEXT NOT NULL,
    device  TEXT NOT NULL,
    token   TEXT NOT NULL,
    refresh TEXT NOT NULL,
    origin  TEXT NOT NULL,
    began   INTEGER NOT NULL,
    since   TEXT NOT NULL
) STRICT;

CREATE TABLE rooms (
    key        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    membership TEXT NOT NULL DEFAULT '' CHECK (membership IN ('', 'invited', 'ignoring', 'joined', 'left')),
    inviter    TEXT NOT NULL DEFAULT '',
    own_name   TEXT NOT NULL DEFAULT '',
    encryption TEXT NOT NULL DEFAULT '',
    rekey      INTEGER NOT NULL DEFAULT 0,
    last_event TEXT NOT NULL DEFAULT '',
    spoke_at   INTEGER NOT NULL DEFAULT 0,
    -- The rest is for upgrades.
    predecessor TEXT NOT NULL DEFAULT '',
    successor   TEXT NOT NULL DEFAULT '',
    upgrader    TEXT NOT NULL DEFAULT '',
    moved_to    INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The messages of the rooms that a room has replaced.
CREATE TABLE former_events (
    room INTEGER NOT NULL REFERENCES rooms,
    id   TEXT NOT NULL,
    PRIMARY KEY (room, id)
) STRICT, WITHOUT ROWID;

-- The users that admins have added: ids, and *:server.
CREATE TABLE allowed (who TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Those who have joined or are invited, the bot aside.
CREATE TABLE members (
    room    INTEGER NOT NULL REFERENCES rooms,
    user_id TEXT NOT NULL,
    name    TEXT NOT NULL DEFAULT '', -- their display name
    PRIMARY KEY (room, user_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX members_by_user ON members (user_id);

-- Who sent each message that the bot has seen. The text is not kept.
CREATE TABLE events (
    room   INTEGER NOT NULL REFERENCES rooms,
    id     TEXT NOT NULL,
    sender TEXT NOT NULL,
    thread TEXT NOT NULL,
    edits  TEXT NOT NULL DEFAULT '',   -- for an edit, the message that it replaces
    output INTEGER NOT NULL DEFAULT 0, -- for the bot's own, the output that it shows
    erased INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (room, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX events_by_thread ON events (room, thread, sender) WHERE thread != '';

CREATE TABLE sealed_events (
    id    INTEGER PRIMARY KEY,
    room  INTEGER NOT NULL REFERENCES rooms,
    event TEXT NOT NULL,
    at    INTEGER NOT NULL
) STRICT;

CREATE TABLE paces (
    room        INTEGER NOT NULL REFERENCES rooms,
    user_id     TEXT NOT NULL,
    asked_at    INTEGER NOT NULL,
    exchanges   INTEGER NOT NULL,
    muted_until INTEGER NOT NULL,
    PRIMARY KEY (room, user_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE outputs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL CHECK (kind IN ('message', 'request', 'remark', 'notice', 'draft', 'reaction')),
    room     INTEGER NOT NULL REFERENCES rooms,
    thread   TEXT NOT NULL,
    text     TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    asker    TEXT NOT NULL,
    key      TEXT NOT NULL,
    file     TEXT NOT NULL CHECK (file = '' OR kind != 'notice'), -- its name, if there is one
    type     TEXT NOT NULL,
    width    INTEGER NOT NULL,
    height   INTEGER NOT NULL,
    answers  INTEGER NOT NULL, -- a task; for a draft, 0 once its outcome is there
    about    TEXT NOT NULL,
    about_id INTEGER NOT NULL,
    replaces INTEGER NOT NULL, -- the draft whose event the first step edits, or 0
    state    TEXT NOT NULL DEFAULT 'unsent' CHECK (state IN ('unsent', 'sent', 'refused')),
    step     INTEGER NOT NULL DEFAULT 0,
    -- The rest is for notices, drafts and reactions.
    marked   TEXT, -- the text of the step that may have been attempted
    shown    TEXT NOT NULL DEFAULT '',
    edits    INTEGER NOT NULL DEFAULT 0,
    shown_at INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX outputs_unsent ON outputs (room) WHERE state = 'unsent';
CREATE UNIQUE INDEX outputs_by_key ON outputs (room, key) WHERE kind = 'notice' AND key != '';
CREATE UNIQUE INDEX outputs_drafted ON outputs (answers) WHERE kind = 'draft' AND answers != 0;

-- The events that can be tapped.
CREATE TABLE output_events (
    room   INTEGER NOT NULL REFERENCES rooms,
    id     TEXT NOT NULL,
    output INTEGER NOT NULL REFERENCES outputs ON DELETE CASCADE,
    PRIMARY KEY (room, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX output_events_by_output ON output_events (output); -- or pruning would scan the table for each output

-- The bytes of the files that are still to be sent.
CREATE TABLE output_files (
    output INTEGER PRIMARY KEY REFERENCES outputs ON DELETE CASCADE,
    data   BLOB NOT NULL
) STRICT;
CREATE TRIGGER drop_output_file AFTER UPDATE OF state ON outputs WHEN new.file != '' AND new.state != 'unsent'
BEGIN
    DELETE FROM output_files WHERE output = new.id;
END;
