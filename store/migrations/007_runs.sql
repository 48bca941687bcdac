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

-- The sums of model_calls, so that reading them costs the same however many calls there have been.
CREATE TABLE token_totals (
    only   INTEGER PRIMARY KEY CHECK (only = 1),
    input  INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL
) STRICT;
INSERT INTO token_totals SELECT 1, coalesce(sum(input), 0), coalesce(sum(cached), 0), coalesce(sum(output), 0) FROM model_calls;
CREATE TRIGGER count_tokens AFTER INSERT ON model_calls BEGIN
    UPDATE token_totals SET input = input + new.input, cached = cached + new.cached, output = output + new.output;
END;
