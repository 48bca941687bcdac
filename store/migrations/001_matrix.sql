-- Rooms, the bot's account and the outbox. Times are microseconds since 1970, or 0 for none.

CREATE TABLE rooms (
    key INTEGER PRIMARY KEY,
    id  TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE outputs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    kind     TEXT NOT NULL CHECK (kind IN ('message', 'remark', 'notice')),
    room     INTEGER NOT NULL REFERENCES rooms,
    thread   TEXT NOT NULL,
    text     TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    asker    TEXT NOT NULL,
    key      TEXT NOT NULL
) STRICT;
