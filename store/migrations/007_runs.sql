-- Requests that came through the API.
CREATE TABLE runs (
    key             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL UNIQUE,
    task            INTEGER NOT NULL UNIQUE REFERENCES tasks,
    room            INTEGER NOT NULL, -- 0 for none
    idempotency_key TEXT NOT NULL,
    digest          BLOB NOT NULL,
    state           TEXT NOT NULL CHECK (state IN ('queued', 'running', 'done', 'failed', 'cancelled')),
    text            TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX runs_by_idempotency_key ON runs (idempotency_key) WHERE idempotency_key <> '';
CREATE INDEX runs_unfinished ON runs (room) WHERE state IN ('queued', 'running');
