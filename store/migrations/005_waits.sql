-- Only open waits have a row. Their numbers are never used again.
CREATE TABLE waits (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    task       INTEGER NOT NULL UNIQUE REFERENCES tasks,
    room       INTEGER NOT NULL,
    condition  TEXT NOT NULL,
    next       TEXT NOT NULL,
    every      INTEGER NOT NULL CHECK (every > 0), -- nanoseconds
    deadline   INTEGER NOT NULL,
    due        INTEGER NOT NULL,
    woken      INTEGER NOT NULL,
    checks     INTEGER NOT NULL,
    failures   INTEGER NOT NULL,
    state      TEXT NOT NULL,
    shown      TEXT NOT NULL,
    shown_at   INTEGER NOT NULL,
    sequence   INTEGER NOT NULL,
    turn       INTEGER NOT NULL,
    unsaid     TEXT NOT NULL,
    command    TEXT NOT NULL,
    network    INTEGER NOT NULL,
    approval   TEXT NOT NULL,
    met        INTEGER NOT NULL,
    faults     INTEGER NOT NULL,
    stderr     TEXT NOT NULL,
    alerted_at INTEGER NOT NULL
) STRICT;
CREATE INDEX waits_room ON waits (room);
