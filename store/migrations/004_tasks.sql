CREATE TABLE workers (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    task   INTEGER NOT NULL REFERENCES tasks,
    prompt TEXT NOT NULL,
    model  TEXT NOT NULL,
    state  TEXT NOT NULL CHECK (state IN ('queued', 'running', 'done', 'failed', 'stopped')),
    since  INTEGER NOT NULL
) STRICT;
CREATE INDEX workers_state ON workers (state);

-- The guard's receipts. They refer to nothing, since what they are about may not exist.
CREATE TABLE denials (
    id            INTEGER PRIMARY KEY,
    reason        TEXT NOT NULL,
    at            INTEGER NOT NULL,
    wait_sequence INTEGER NOT NULL,
    task          INTEGER NOT NULL,
    task_sequence INTEGER NOT NULL,
    turn          INTEGER NOT NULL
) STRICT;

-- What open turns have done with tools.
CREATE TABLE activities (
    turn   INTEGER PRIMARY KEY REFERENCES turns,
    since  INTEGER NOT NULL,
    latest INTEGER NOT NULL, -- a call, which may be pruned once it has ended
    calls  INTEGER NOT NULL,
    tools  TEXT NOT NULL, -- JSON
    shown  INTEGER NOT NULL
) STRICT;
