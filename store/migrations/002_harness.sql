-- Conversations and their work. Times are microseconds since 1970, or 0 for none.
-- The columns from kind to sequence are a record.Origin, in each table that has them.

CREATE TABLE settings (
    only          INTEGER PRIMARY KEY CHECK (only = 1),
    home_room     INTEGER NOT NULL DEFAULT 0,
    home_name     TEXT NOT NULL DEFAULT '',
    chosen_home   INTEGER NOT NULL DEFAULT 0,
    heartbeat_off INTEGER NOT NULL DEFAULT FALSE,
    over_budget   INTEGER NOT NULL DEFAULT FALSE,
    paused        INTEGER NOT NULL DEFAULT FALSE,
    probes        INTEGER NOT NULL DEFAULT 0 -- counts the checks that the store can write
) STRICT;
INSERT INTO settings (only) VALUES (1);

CREATE TABLE modes (
    room INTEGER PRIMARY KEY REFERENCES rooms,
    mode TEXT NOT NULL CHECK (mode IN ('queue', 'steer', 'interrupt'))
) STRICT;

CREATE TABLE conversations (
    id        INTEGER PRIMARY KEY,
    room      INTEGER NOT NULL,
    thread    TEXT NOT NULL,
    rights    INTEGER NOT NULL CHECK (rights IN (1, 2)),
    scope     TEXT NOT NULL,
    key       INTEGER NOT NULL,
    serving   INTEGER NOT NULL DEFAULT 0,
    since     INTEGER NOT NULL DEFAULT 0,
    step      INTEGER NOT NULL DEFAULT 0,
    asked_at  INTEGER NOT NULL DEFAULT 0,
    protected INTEGER NOT NULL DEFAULT FALSE,
    repeated  INTEGER NOT NULL DEFAULT FALSE,
    rejected  INTEGER NOT NULL DEFAULT FALSE,
    fed_at    INTEGER NOT NULL DEFAULT 0,
    notes     TEXT NOT NULL DEFAULT 'null'
) STRICT;
CREATE UNIQUE INDEX conversations_place ON conversations (room, thread, rights, scope, key);

CREATE TABLE tasks (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation  INTEGER NOT NULL REFERENCES conversations,
    asker         TEXT NOT NULL,
    room          INTEGER NOT NULL,
    thread        TEXT NOT NULL,
    event         TEXT NOT NULL,
    title         TEXT NOT NULL,
    model         TEXT NOT NULL,
    unattended    INTEGER NOT NULL,
    goal          INTEGER NOT NULL,
    stopped       INTEGER NOT NULL DEFAULT FALSE,
    turns         INTEGER NOT NULL DEFAULT 0,
    sequence      INTEGER NOT NULL DEFAULT 0,
    checkpoint    TEXT NOT NULL DEFAULT '' CHECK (checkpoint IN ('', 'continue', 'blocked', 'done')),
    next          TEXT NOT NULL DEFAULT '',
    checked_in    INTEGER NOT NULL DEFAULT 0,
    wait_sequence INTEGER NOT NULL DEFAULT 0,
    deadline      INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX tasks_waiting ON tasks (room) WHERE deadline <> 0;

CREATE TABLE inputs (
    conversation INTEGER NOT NULL REFERENCES conversations,
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    kind         TEXT NOT NULL,
    traits       INTEGER NOT NULL,
    task         INTEGER NOT NULL REFERENCES tasks,
    sender       TEXT NOT NULL,
    room         INTEGER NOT NULL,
    thread       TEXT NOT NULL,
    event        TEXT NOT NULL,
    model        TEXT NOT NULL,
    sequence     INTEGER NOT NULL,
    text         TEXT NOT NULL,
    at           INTEGER NOT NULL,
    first_image  INTEGER NOT NULL DEFAULT 0, -- this and the next are a record.Images
    images       INTEGER NOT NULL DEFAULT 0,
    resumes      INTEGER NOT NULL,
    refused      INTEGER NOT NULL,
    turn         INTEGER NOT NULL -- 0 while it is queued
) STRICT;
CREATE INDEX inputs_turn ON inputs (turn, conversation);

CREATE TABLE turns (
    conversation INTEGER NOT NULL REFERENCES conversations,
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    kind         TEXT NOT NULL,
    traits       INTEGER NOT NULL,
    task         INTEGER NOT NULL REFERENCES tasks,
    sender       TEXT NOT NULL,
    room         INTEGER NOT NULL,
    thread       TEXT NOT NULL,
    event        TEXT NOT NULL,
    model        TEXT NOT NULL,
    sequence     INTEGER NOT NULL,
    outcome      TEXT NOT NULL CHECK (outcome IN ('', 'answered', 'silent', 'failed', 'cancelled', 'requeued')),
    at           INTEGER NOT NULL,
    steps        INTEGER NOT NULL,
    steered      INTEGER NOT NULL,
    aside        INTEGER NOT NULL,
    nudged       INTEGER NOT NULL,
    shared       INTEGER NOT NULL,
    CHECK (outcome <> 'silent' OR traits & 1 = 0) -- foreground work owes an answer
) STRICT;
CREATE INDEX turns_open ON turns (conversation) WHERE outcome = '';

CREATE TABLE calls (
    conversation INTEGER NOT NULL REFERENCES conversations,
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    kind         TEXT NOT NULL,
    traits       INTEGER NOT NULL,
    task         INTEGER NOT NULL REFERENCES tasks,
    sender       TEXT NOT NULL,
    room         INTEGER NOT NULL,
    thread       TEXT NOT NULL,
    event        TEXT NOT NULL,
    model        TEXT NOT NULL,
    sequence     INTEGER NOT NULL,
    turn         INTEGER NOT NULL REFERENCES turns,
    tool         TEXT NOT NULL, -- JSON
    position     INTEGER NOT NULL,
    state        TEXT NOT NULL CHECK (state IN ('pending', 'running', 'detached', 'held', 'settled')),
    started_at   INTEGER NOT NULL,
    approved     INTEGER NOT NULL,
    -- These stay 0 for a call that was cancelled, never started, or named no tool.
    ended_at     INTEGER NOT NULL DEFAULT 0,
    failed       INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE INDEX calls_ended ON calls (ended_at) WHERE ended_at > 0;
CREATE INDEX calls_open ON calls (conversation) WHERE state <> 'settled';

CREATE TABLE entries (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations,
    turn         INTEGER NOT NULL REFERENCES turns,
    role         TEXT NOT NULL CHECK (role IN ('user', 'assistant', 'tool')),
    left_out     INTEGER NOT NULL DEFAULT FALSE, -- of requests; 2 if a summary covers it
    position     INTEGER NOT NULL,
    failed       INTEGER NOT NULL,
    first_image  INTEGER NOT NULL DEFAULT 0,
    images       INTEGER NOT NULL DEFAULT 0,
    event        TEXT NOT NULL DEFAULT '', -- the message that it is or quotes
    calls        TEXT NOT NULL, -- JSON
    opaque       TEXT NOT NULL, -- JSON
    text         TEXT NOT NULL
) STRICT;
CREATE INDEX entries_context ON entries (conversation) WHERE NOT left_out;

CREATE TABLE model_calls (
    id     INTEGER PRIMARY KEY,
    turn   INTEGER NOT NULL, -- 0 for a call of the harness's own
    at     INTEGER NOT NULL,
    model  TEXT NOT NULL,
    input  INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL
) STRICT;
CREATE INDEX model_calls_at ON model_calls (at);

CREATE TABLE timers (
    kind     TEXT NOT NULL,
    key      INTEGER NOT NULL,
    due      INTEGER NOT NULL, -- 0 once it has fired or was cleared; the row stays a while, so that the sequence rises
    sequence INTEGER NOT NULL,
    PRIMARY KEY (kind, key)
) STRICT;
CREATE INDEX timers_due ON timers (kind, due) WHERE due > 0;
