CREATE TABLE night_plan (
    only      INTEGER PRIMARY KEY CHECK (only = 1),
    since     INTEGER NOT NULL DEFAULT 0,
    announced INTEGER NOT NULL DEFAULT FALSE
) STRICT;
INSERT INTO night_plan (only) VALUES (1);

CREATE TABLE nights (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    date        TEXT NOT NULL,
    manual      INTEGER NOT NULL,
    starts_at   INTEGER NOT NULL,
    ends_at     INTEGER NOT NULL,
    max_turns   INTEGER NOT NULL,
    max_tokens  INTEGER NOT NULL,
    phase       TEXT NOT NULL CHECK (phase IN (
        'queued', 'preparing', 'copying', 'waiting', 'working', 'judging',
        'publishing', 'regating', 'tidying', 'resting', 'reporting', 'done')),
    attempts    INTEGER NOT NULL,
    turns       INTEGER NOT NULL CHECK (turns <= max_turns),
    tokens      INTEGER NOT NULL,
    first_task  INTEGER NOT NULL,
    task        INTEGER NOT NULL,
    experiment  INTEGER NOT NULL,
    refusal     TEXT NOT NULL,
    barren      TEXT NOT NULL, -- JSON
    evaluated   INTEGER NOT NULL,
    base        TEXT NOT NULL,
    branch      TEXT NOT NULL,
    head        TEXT NOT NULL,
    warning     TEXT NOT NULL,
    ending      TEXT NOT NULL,
    failed      INTEGER NOT NULL,
    stopped     INTEGER NOT NULL,
    publication TEXT NOT NULL, -- JSON
    repo        TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX nights_open ON nights (id) WHERE phase <> 'done';
CREATE INDEX nights_date ON nights (date);

CREATE TABLE experiments (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    night          INTEGER NOT NULL REFERENCES nights,
    hypothesis     TEXT NOT NULL,
    baseline       TEXT NOT NULL,
    candidate      TEXT NOT NULL,
    evidence       TEXT NOT NULL,
    claim          TEXT NOT NULL CHECK (claim IN ('improved', 'rejected', 'inconclusive')),
    verdict        TEXT NOT NULL CHECK (verdict IN ('', 'verified', 'refuted', 'inconclusive', 'self-reported')),
    reason         TEXT NOT NULL,
    gain           TEXT NOT NULL, -- JSON
    runs           INTEGER NOT NULL,
    base_tree      TEXT NOT NULL,
    candidate_tree TEXT NOT NULL,
    parent         TEXT NOT NULL,
    change         TEXT NOT NULL,
    adopted_at     INTEGER NOT NULL
) STRICT;
CREATE INDEX experiments_night ON experiments (night);
CREATE INDEX experiments_adopted ON experiments (adopted_at) WHERE adopted_at > 0;

CREATE TABLE night_orders (
    experiment INTEGER PRIMARY KEY REFERENCES experiments,
    verb       TEXT NOT NULL CHECK (verb IN ('diff', 'adopt', 'undo')),
    room       INTEGER NOT NULL,
    thread     TEXT NOT NULL,
    event      TEXT NOT NULL,
    asker      TEXT NOT NULL
) STRICT;
